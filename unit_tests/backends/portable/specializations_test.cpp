// A functor that chooses among several kernels.

#include <tuple>

#include "support/spaces.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(KernelSpecializations);

template <int Mark>
struct MarkAs;

/// Unlike a real one's, its kernels differ in what they write.
struct MarkKernel {
  using kernel_specializations = std::tuple<MarkAs<10>, MarkAs<11>>;

  int* mark;
  int wanted;

  [[nodiscard]] int kernel_specialization() const { return wanted; }
  BERTH_FUNCTION void operator()(int /*i*/) const { *mark = 1; }
};

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): that is how they are meant to work

template <int Mark>
struct MarkAs : MarkKernel {
  BERTH_FUNCTION void operator()(int /*i*/) const { *mark = Mark; }
};

struct MarkAsHeir : MarkKernel {
  BERTH_FUNCTION void operator()(int /*i*/) const { *mark = 2; }
};

// NOLINTEND(bugprone-derived-method-shadowing-base-method)

TYPED_TEST(KernelSpecializations, AGpuRunsTheOneThatTheFunctorNames) {
  Buffer<int, TypeParam> mark(this->space(), 1);
  RangePolicy const one(this->space(), 0, 1);
  for (int const wanted : {1, 0, 1}) {
    int const expected = GpuExecutionSpace<TypeParam> ? 10 + wanted : 1;
    parallel_for(one, MarkKernel{mark.data(), wanted});
    EXPECT_EQ(mark.to_host().front(), expected);
    mark.zero();
    parallel_for(prefer(one, LaunchBounds<128>{}), MarkKernel{mark.data(), wanted});
    EXPECT_EQ(mark.to_host().front(), expected);
  }
}

TYPED_TEST(KernelSpecializations, ATypeThatInheritsTheListRunsItsOwnCode) {
  Buffer<int, TypeParam> mark(this->space(), 1);
  parallel_for(RangePolicy(this->space(), 0, 1), MarkAsHeir{{mark.data(), 0}});
  EXPECT_EQ(mark.to_host().front(), 2);
}

TYPED_TEST(KernelSpecializations, APlaceOutsideTheListIsAnError) {
  if (!TypeParam::is_gpu) GTEST_SKIP() << "the host has no kernels to choose among";
  for (int const wanted : {-1, 2}) {
    EXPECT_FAILS(parallel_for(RangePolicy(this->space(), 0, 1), (MarkKernel{nullptr, wanted})),
                 "kernel_specialization() must be from 0 to 1");
  }
}

}  // namespace
}  // namespace berth::test
