#include "suites/gemm/gemm_problem.hpp"

#include <gtest/gtest.h>

namespace berth::test {
namespace {

TEST(GemmBenchmark, NoticesOneWrongElement) {
  bench::GemmProblem<float, Serial> problem({}, {50, 40, 30});
  EXPECT_NE(problem.check([] {}), "");
  auto const nearly = [&] {
    problem.run();
    problem.c()[57] += 0.001F;
  };
  EXPECT_EQ(problem.check(nearly), "row 7 of the product is wrong");
}

}  // namespace
}  // namespace berth::test
