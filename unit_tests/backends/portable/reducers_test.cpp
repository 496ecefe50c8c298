// Operators, and the ways to name a result.

#include <algorithm>
#include <climits>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "support/random_hints.hpp"
#include "support/spaces.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(Reducers);

struct All {
  std::int64_t sum;
  std::uint32_t product;
  double least;
  short most;
  bool every;
  int any;
  std::uint8_t common;
  std::uint64_t seen;
  ValLocScalar<float, int> low;
  ValLocScalar<int, std::int64_t> high;
  MinMaxScalar<int> span;
  MinMaxLocScalar<int, int> ends;

  [[nodiscard]] auto fields() const {
    return std::tie(sum, product, least, most, every, any, common, seen, low.val, low.loc, high.val,
                    high.loc, span.min_val, span.max_val, ends.min_val, ends.max_val, ends.min_loc,
                    ends.max_loc);
  }
};

/// Its values repeat, so the extremes have many locations.
struct EveryOperator {
  BERTH_FUNCTION void operator()(int i, std::int64_t& sum, std::uint32_t& product, double& least,
                                 short& most, bool& every, int& any, std::uint8_t& common,
                                 std::uint64_t& seen, ValLocScalar<float, int>& low,
                                 ValLocScalar<int, std::int64_t>& high, MinMaxScalar<int>& span,
                                 MinMaxLocScalar<int, int>& ends) const {
    int const x = static_cast<int>(noise(i) % 300) - 400;
    sum += x;
    product *= noise(i) | 1;
    least = std::min<double>(least, -x);
    most = std::max(most, static_cast<short>(x));
    every = every && i != 2000;
    if (i == 3000) any = 1;
    common &= static_cast<std::uint8_t>(i == 500 ? 0x7E : 0xF7);
    seen |= std::uint64_t{1} << (i / 1000 % 64);
    if (static_cast<float>(x) < low.val) low = {static_cast<float>(x), i};
    if (x > high.val) high = {x, i};
    MinMax<int>::join(span, {x, x});
    if (x < ends.min_val) ends = {x, ends.max_val, i, ends.max_loc};
    if (x > ends.max_val) ends = {ends.min_val, x, ends.min_loc, i};
  }
};

TYPED_TEST(Reducers, AllInOnePassGiveTheSerialResult) {
  constexpr auto infinity = std::numeric_limits<float>::infinity();
  for (unsigned seed = 0; seed < 25; ++seed) {
    int const size = seed == 0 ? 0 : random_size(seed, 100'000);
    All e{0,
          1,
          std::numeric_limits<double>::infinity(),
          SHRT_MIN,
          true,
          0,
          0xFF,
          0,
          {infinity, INT_MAX},
          {INT_MIN, INT64_MAX},
          {INT_MAX, INT_MIN},
          {INT_MAX, INT_MIN, INT_MAX, INT_MAX}};
    for (int i = 0; i < size; ++i) {
      EveryOperator{}(i, e.sum, e.product, e.least, e.most, e.every, e.any, e.common, e.seen, e.low,
                      e.high, e.span, e.ends);
    }
    All r{7, 7, 7, 7, false, 7, 7, 7, {7, 7}, {7, 7}, {7, 7}, {7, 7, 7, 7}};
    parallel_reduce(prefer(RangePolicy(this->space(), 0, size), RandomHints{seed}), EveryOperator{},
                    r.sum, Prod(r.product), Min(r.least), Max<short>(r.most), LAnd(r.every),
                    LOr(r.any), BAnd(r.common), BOr(r.seen), MinLoc<float, int>(r.low),
                    MaxLoc(r.high), MinMax(r.span), MinMaxLoc(r.ends));
    EXPECT_EQ(r.fields(), e.fields()) << seed;
  }
}

/// Of equal values it keeps the last, and tiles do not bring the cells in the order of their
/// numbers.
struct LastOfTheLeast {
  BERTH_FUNCTION void operator()(int i, int j, ValLocScalar<int, int>& least) const {
    int const value = i + j < 40 ? 1 : 0;
    if (value <= least.val) least = {value, i * 300 + j};
  }
};

TYPED_TEST(Reducers, ATieGoesToTheLowestLocationUnderAnyHints) {
  MDRangePolicy const box(this->space(), {0, 0}, {200, 300}, {16, 16});
  for (unsigned seed = 0; seed < 20; ++seed) {
    ValLocScalar<int, int> least{};
    parallel_reduce(prefer(box, RandomHints{seed}), LastOfTheLeast{}, MinLoc(least));
    EXPECT_EQ(std::pair(least.val, least.loc), std::pair(0, 40)) << seed;
  }
}

struct Norm {};
struct Largest {};

/// One functor with an operator for each work tag.
struct TwoOperators {
  using value_type = double;

  BERTH_FUNCTION void operator()(Norm /*tag*/, std::int64_t /*i*/, double& sum) const { sum += 4; }
  static BERTH_FUNCTION void final(Norm /*tag*/, double& sum) { sum = sqrt(sum); }

  BERTH_FUNCTION void operator()(Largest const& tag, std::int64_t i, double& most) const {
    join(tag, most, static_cast<double>(-i));
  }
  static BERTH_FUNCTION void init(Largest /*tag*/, double& most) { most = -1e9; }
  static BERTH_FUNCTION void join(Largest /*tag*/, double& into, double const& from) {
    into = std::max(into, from);
  }
};

TYPED_TEST(Reducers, AFunctorHasItsOwnForEachWorkTag) {
  double result = 0;
  parallel_reduce(RangePolicy<TypeParam, Norm>(this->space(), 0, 90'000), TwoOperators{}, result);
  EXPECT_EQ(result, 600);
  parallel_reduce(RangePolicy<TypeParam, Largest>(this->space(), 3, 90'000), TwoOperators{},
                  result);
  EXPECT_EQ(result, -3);
}

/// A reducer with a state, and a value that is not trivially copyable.
struct Remainder {
  struct value_type {
    int value = 0;

    value_type() = default;
    // NOLINTNEXTLINE(modernize-use-equals-default): it shall not be trivial
    BERTH_FUNCTION value_type(value_type const& other) : value(other.value) {}
    value_type& operator=(value_type const&) = default;
  };

  int modulus;
  value_type* result;

  static BERTH_FUNCTION void init(value_type& rest) { rest.value = 0; }
  BERTH_FUNCTION void join(value_type& into, value_type const& from) const {
    into.value = (into.value + from.value) % modulus;
  }
  BERTH_FUNCTION void final(value_type& rest) const { rest.value = -(rest.value % modulus); }
  [[nodiscard]] BERTH_FUNCTION value_type& reference() const { return *result; }
};

struct AddOne {
  BERTH_FUNCTION void operator()(int /*i*/, Remainder::value_type& rest) const { ++rest.value; }
  BERTH_FUNCTION void operator()(int /*i*/, int& count) const { ++count; }
  BERTH_FUNCTION void operator()(int /*i*/, int& first, int& second) const {
    first += 1;
    second += 2;
  }
};

TYPED_TEST(Reducers, AUsersOwn) {
  Remainder::value_type rest;
  parallel_reduce(RangePolicy(this->space(), 0, 100'003), AddOne{}, Remainder{1000, &rest});
  EXPECT_EQ(rest.value, -3);
}

TYPED_TEST(Reducers, AResultIsAVariableOrLeadsToOne) {
  auto const range = [&](int size) { return RangePolicy(this->space(), 0, size); };
  Buffer<int, TypeParam> one(this->space(), 1);
  Buffer<int, TypeParam> three(this->space(), 3);
  int variable = 0;
  parallel_reduce(range(50'001), AddOne{}, one);
  EXPECT_EQ(one.to_host().front(), 50'001);
  parallel_reduce(range(2), AddOne{}, Sum(one));
  EXPECT_EQ(one.to_host().front(), 2);
  parallel_reduce(range(3), AddOne{}, three.data());
  parallel_reduce(range(4), AddOne{}, three.span().last(1));
  parallel_reduce(range(60'000), AddOne{}, &variable, Sum<int>(three.data() + 1));
  EXPECT_THAT(three.to_host(), ::testing::ElementsAre(3, 120'000, 4));
  EXPECT_EQ(variable, 60'000);

  EXPECT_FAILS(parallel_reduce("count", range(1), AddOne{}, three), "'count'", "1 element",
               "has 3");
  EXPECT_FAILS(parallel_reduce(range(1), AddOne{}, static_cast<int*>(nullptr)), "null pointer");
  EXPECT_EQ(explain_reduce("count", range(9), AddOne{}, variable).label, "count");
  EXPECT_EQ(variable, 60'000);
}

struct Mean {
  double* mean;

  BERTH_FUNCTION void operator()(int i, double& sum) const { sum += i; }
  BERTH_FUNCTION void final(double const& sum) const { *mean = sum / 10'001; }
};

TYPED_TEST(Reducers, FinalCanStandInForAResult) {
  Buffer<double, TypeParam> mean(this->space(), 1);
  RangePolicy const range(this->space(), 0, 10'001);
  parallel_reduce(range, Mean{mean.data()});
  EXPECT_EQ(mean.to_host().front(), 5000);
  EXPECT_EQ(explain_reduce(range, Mean{}).request.value_bytes, 8);
}

/// nvcc takes no BERTH_LAMBDA in the body of a test.
template <class Space>
std::vector<int> with_lambdas(Space const& space) {
  Buffer<int, Space> numbers(space, 4);
  int* const out = numbers.data();
  RangePolicy const range(space, 0, 3);
  int product = 0;
  parallel_reduce(range, BERTH_LAMBDA(int i, int& value) { value *= i + 2; }, Prod(product));
  parallel_scan(
      range, BERTH_LAMBDA(std::int64_t i, int& sum, bool const final) {
        sum += product;
        if (final) out[i] = sum;
      });
  parallel_reduce(
      TeamPolicy(space, 4, AUTO),
      BERTH_LAMBDA(TeamMember const& member, int& total) {
        int row = 0;
        parallel_reduce(TeamThreadRange(member, 10), [=](int j, int& sum) { sum += j; }, row);
        single(PerTeam(member), [&] { total += row; });
      },
      out + 3);
  return numbers.to_host();
}

TYPED_TEST(Reducers, LambdasAreFunctors) {
  EXPECT_THAT(with_lambdas(this->space()), ::testing::ElementsAre(24, 48, 72, 180));
}

}  // namespace
}  // namespace berth::test
