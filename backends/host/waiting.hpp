// How a host thread waits for another.
#pragma once

#include <thread>

#include <berth/backends/launch/phases.hpp>

namespace berth::detail {

/// Polls `done` in a busy loop `spins` times, and from then on yields between polls. A profile
/// counts only the yielding as waiting, since timing a shorter wait would slow it down.
template <class Done>
void wait_until(Done const& done, int spins = 4000) {
  for (; spins > 0; --spins) {
    if (done()) return;
  }
  Waiting const waiting;
  while (!done()) std::this_thread::yield();
}

}  // namespace berth::detail
