// Counts the calls of operator new. allocations.cpp replaces it for the whole test program.
#pragma once

#include <cstddef>

namespace berth::test {

/// By this thread, since it began.
std::size_t allocations();

template <class Function>
std::size_t allocations_during(Function const& function) {
  std::size_t const before = allocations();
  function();
  return allocations() - before;
}

}  // namespace berth::test
