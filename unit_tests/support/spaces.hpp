// The files of portable/ are compiled twice: as C++ for the host spaces, and as CUDA for Cuda.
#pragma once

#include <string>

#include <gtest/gtest.h>

#include <berth/berth.hpp>

#include "support/errors.hpp"

namespace berth::test {

#if BERTH_GPU_COMPILER
using Spaces = ::testing::Types<Cuda>;
#elif BERTH_HAS_OPENMP
using Spaces = ::testing::Types<Serial, OpenMP, Recording>;
#else
using Spaces = ::testing::Types<Serial, Recording>;
#endif

template <class Space>
class OnSpace : public ::testing::Test {
 public:
  static Space space() {
    if constexpr (std::is_same_v<Space, Recording>) {
      return Recording(known_device("h200"));
    } else {
      return Space{};
    }
  }

 protected:
  void SetUp() override {
    if constexpr (GpuExecutionSpace<Space>) {
      if (Space::device_count() == 0) GTEST_SKIP() << "no GPU is present";
    }
  }
};

}  // namespace berth::test

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define BERTH_SUITE_ON_SPACES(Suite)           \
  template <class Space>                       \
  using Suite = ::berth::test::OnSpace<Space>; \
  TYPED_TEST_SUITE(Suite, ::berth::test::Spaces, )
// NOLINTEND(bugprone-macro-parentheses)
