// How a host thread waits for another.
#pragma once

#include <thread>

#include <berth/backends/launch/phases.hpp>

namespace berth::detail {

/// Looks `spins` times, and from then on yields between looks. Only that counts as waiting in a
/// profile, since to time a shorter wait would slow it down.
template <class Done>
void wait_until(Done const& done, int spins = 4000) {
  for (; spins > 0; --spins) {
    if (done()) return;
  }
  Waiting const waiting;
  while (!done()) std::this_thread::yield();
}

}  // namespace berth::detail
