#include <cstdint>
#include <random>

#include <gtest/gtest.h>

#include <berth/core/support/divider.hpp>

namespace berth::test {
namespace {

template <class Unsigned>
void expect_exact_division() {
  constexpr int bits = 8 * sizeof(Unsigned) - 1;
  constexpr Unsigned largest = ~Unsigned{0} >> 1;
  std::mt19937_64 random(bits);
  auto const any = [&] { return static_cast<Unsigned>((random() & largest) >> random() % bits); };
  for (int trial = 0; trial < 20'000; ++trial) {
    Unsigned const near_a_power =
        (Unsigned{2} << trial % (bits - 1)) - 1 + static_cast<Unsigned>(trial / bits % 3);
    Unsigned const divisor = trial < 1000 ? near_a_power : std::max(any(), Unsigned{1});
    detail::Divider const divider(static_cast<std::int64_t>(divisor), sizeof(Unsigned) == 4);
    Unsigned const last_multiple = largest / divisor * divisor;
    for (Unsigned const dividend :
         {Unsigned{0}, divisor - 1, divisor, any(), last_multiple - 1, last_multiple, largest}) {
      Unsigned quotient = dividend;
      ASSERT_EQ(divider.divide(quotient), dividend % divisor) << dividend << " / " << divisor;
      ASSERT_EQ(quotient, dividend / divisor) << dividend << " / " << divisor;
    }
  }
}

TEST(Divider, IsExact) {
  expect_exact_division<std::uint32_t>();
  expect_exact_division<std::uint64_t>();
}

}  // namespace
}  // namespace berth::test
