// The windows' values, their polynomials, and what they refuse.

#include <cfenv>
#include <cmath>
#include <limits>
#include <numbers>
#include <string>
#include <vector>

#include "support/spreading.hpp"

namespace berth::test {
namespace {

using detail::spread::pieces_of;

static_assert(sizeof(PolynomialWindow<double>) < 2700, "it is among a kernel's arguments");
static_assert(std::same_as<detail::spread::StoredWindow<ProlateSpheroidal<float>, float>,
                           PolynomialWindow<float>>);
static_assert(std::same_as<detail::spread::StoredWindow<FittedWindow<double>, double>,
                           PolynomialWindow<double>>);

struct Counting {
  int* calls;

  static int width() { return 5; }
  float operator()(float /*distance*/) const { return static_cast<float>(++*calls > 0); }
};

template <class Space>
void expect_few_calls(Space const& space) {
  Axis const axis = Axis::periodic(64, 0, 64);
  std::vector<float> const x(77, 19);  // No window leaves its tile.
  std::vector<float> values(x.size());
  std::vector<float> grid(1 << 18);
  for (SpreadMethod const method : spread_methods) {
    int calls = 0;
    auto plan = make_spread_plan<float>(prefer(SpreadPolicy(space, axis, axis, axis), method),
                                        Counting{&calls});
    plan.set_points(x, x, x);
    plan.spread(values, grid);
    EXPECT_EQ(calls, 77 * 3 * 5) << method;
    plan.interpolate(grid, values);
    EXPECT_EQ(calls, 2 * 77 * 3 * 5) << method;
  }
}

TEST(SpreadWindows, AreCalledOnceForEachNodeAlongEachAxis) {
  expect_few_calls(Serial{});
  expect_few_calls(Recording(known_device("h200")));
}

template <class Real>
void expect_windows(double rounding, int widest_semicircle) {
  for (int width = 2; width <= 16; ++width) {
    int const cells = std::min(width, widest_semicircle);
    double const tolerance = std::pow(10.0, 1 - cells);
    ExpSemicircle<Real> const fitted(static_cast<Real>(tolerance));
    DirectExpSemicircle<Real> const direct(tolerance);
    BSpline<Real> const spline(width);
    ASSERT_EQ(fitted.width(), cells);
    ASSERT_EQ(direct.width(), cells);
    for (int step = -32 * width; step <= 32 * width; ++step) {
      Real const at = static_cast<Real>(step) / 64;
      bool const inside = std::abs(step) <= 32 * cells;
      double const exact = inside ? static_cast<double>(exp_semicircle(cells)(at)) : 0;
      ASSERT_NEAR(direct(at), exact, rounding) << width << " at " << at;
      ASSERT_NEAR(fitted(at), exact, tolerance / 8 + rounding) << width << " at " << at;
      ASSERT_NEAR(spline(at), static_cast<double>(b_spline(width)(at)), rounding) << width;
    }
    Real const outside = static_cast<Real>(width) / 2 + Real{0.25};
    EXPECT_EQ(direct(outside) + fitted(-outside) + spline(outside), 0);
  }
}

TEST(SpreadWindows, EqualTheirFormulas) {
  expect_windows<float>(4e-7, 8);
  expect_windows<double>(1e-15, 16);
}

TEST(SpreadWindows, RefuseAToleranceThatTheirPrecisionCannotGive) {
  for (double const tolerance : {9e-8, 1e-12}) {
    EXPECT_FAILS(ExpSemicircle<float>(tolerance), "from 1e-7", "in float");
    EXPECT_FAILS(DirectExpSemicircle<float>(tolerance), "from 1e-7", "in float");
  }
  EXPECT_FAILS(DirectExpSemicircle<double>(9e-16), "from 1e-15", "in double");
}

TEST(SpreadWindows, InDoubleDoNotLendTheirToleranceToAPlanInFloat) {
  SpreadPolicy const policy(Serial{}, Axis::periodic(32));
  EXPECT_FAILS(make_spread_plan<float>(policy, ExpSemicircle<double>(1e-12)), "plan in float");
  EXPECT_FAILS(make_spread_plan<float>(policy, DirectExpSemicircle<double>(9e-8)), "plan in float");
  EXPECT_EQ(make_spread_plan<float>(policy, ExpSemicircle<double>(1e-7)).nodes(), 32);
  EXPECT_FAILS(make_spread_plan<float>(policy, ProlateSpheroidal<double>(1e-7)), "plan in float");
  EXPECT_FAILS(make_spread_plan<float>(policy, ProlateSpheroidal<double>(1e-5, 1.25)),
               "plan in float", "factor of 1.25");
  EXPECT_EQ(make_spread_plan<float>(policy, ProlateSpheroidal<double>(1e-6)).nodes(), 32);
}

TEST(SpreadWindows, RefuseWhatHasNoWidth) {
  for (double const tolerance : {0.0, -1e-3, 1e-16, 1.0, std::nan("")}) {
    EXPECT_FAILS(ExpSemicircle<double>(tolerance), "tolerance must be from 1e-15 to below 1");
  }
  EXPECT_FAILS(BSpline<float>(0), "width must be from 1 to 16, but is 0");
}

template <class Function>
struct Formula {
  int cells;
  Function function;

  [[nodiscard]] int width() const { return cells; }
  auto operator()(double distance) const { return function(distance); }
};

template <class Function>
Formula<Function> formula(int cells, Function const& function) {
  return {cells, function};
}

auto shifted_gaussian(int cells) {
  return formula(cells, [](double x) { return 300 * std::exp(-(x - 0.3) * (x - 0.3) / 2); });
}

/// Expects a weight for each node, and the same one from the kernels, the call and the pieces.
void expect_one_meaning(PolynomialWindow<double> const& window, double rounding) {
  auto const pieces = pieces_of(window);
  ASSERT_EQ(pieces.width, window.width());
  for (double const fraction : {0.015625, 0.5, 0.8125}) {
    std::vector<int> calls(static_cast<std::size_t>(window.width()));
    auto const check = [&](std::size_t /*only*/, int node, double weight) {
      ++calls.at(static_cast<std::size_t>(node));
      double sum = 0;
      int power = 0;
      for (double const term : pieces.coefficients.at(static_cast<std::size_t>(node))) {
        sum += term * std::pow(2 * fraction - 1, power++);
      }
      EXPECT_NEAR(weight, sum, rounding) << node;
      EXPECT_NEAR(weight, window(node - window.width() / 2.0 + fraction), rounding) << node;
    };
    detail::spread::weigh<extend::Caller<Serial>>(window, window.width(), std::array{fraction},
                                                  check);
    EXPECT_THAT(calls, ::testing::Each(::testing::AnyOf(1, 2)));
  }
}

TEST(SpreadWindows, GiveTheKernelsTheirOwnValues) {
  for (int width = 1; width <= 16; ++width) {
    expect_one_meaning(BSpline<double>(width), 1e-15);
    expect_one_meaning(FittedWindow<double>(shifted_gaussian(width)), 3e-13);
  }
  expect_one_meaning(ProlateSpheroidal<double>(1e-8, 1.25), 1e-15);
}

TEST(SpreadWindows, OfWidthOneAreTheNearestGridPoint) {
  BSpline<float> const nearest(1);
  EXPECT_EQ(nearest.width(), 1);
  for (float const distance : {-0.5F, 0.0F, 0.499F}) EXPECT_EQ(nearest(distance), 1);
  for (float const distance : {-0.501F, 0.501F}) EXPECT_EQ(nearest(distance), 0);
  EXPECT_EQ(ExpSemicircle<float>(0.9999999).width(), 2);
}

TEST(SpreadWindows, RaiseNoFloatingPointException) {
  std::feclearexcept(FE_ALL_EXCEPT);
  double const nan = std::numeric_limits<double>::quiet_NaN();
  auto const zero = formula(3, [](double) { return 0; });
  EXPECT_EQ(deconvolution_factors(ProlateSpheroidal<float>(0.99), Axis::periodic(8), 8).size(), 8);
  EXPECT_EQ(FittedWindow<float>(zero)(0), 0);
  EXPECT_FAILS(deconvolution_factors(zero, Axis::periodic(8), 4), "vanishes");
  EXPECT_FAILS(ProlateSpheroidal<float>(1e-320, 1.25), "finest");
  EXPECT_FAILS(ProlateSpheroidal<float>(nan), "tolerance");
  EXPECT_FAILS(ProlateSpheroidal<float>(0.1, nan), "upsampling");
  EXPECT_FAILS(FittedWindow<float>(formula(2, [=](double) { return nan; })), "NaN");
  EXPECT_FAILS(FittedWindow<float>(formula(2, [](double) { return 1e39; })), "below 1e+30");
  EXPECT_FAILS(fourier_transform(zero, nan), "frequency");
  EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), 0);
}

// That property defines the function, and owes nothing to the way that it is computed.
TEST(ProlateWindow, IsItsOwnFourierTransform) {
  for (double const upsampling : {1.25, 2.0}) {
    ProlateSpheroidal<double> const window(1e-8, upsampling);
    double const width = window.width();
    double const bandwidth = std::numbers::pi * width * (1 - 0.5 / upsampling) - 0.08 - 0.3 / width;
    EXPECT_NEAR(window(0), 1, 1e-8);
    for (double const z : {0.1, 0.35, 0.6, 0.9}) {
      Complex const ratio =
          fourier_transform(window, 2 * bandwidth * z / width) / fourier_transform(window, 0);
      EXPECT_LT(std::abs(ratio - window(z * width / 2)), 1e-8) << z;
    }
  }
}

TEST(ProlateWindow, HasTheWidthsInTheManual) {
  std::vector<int> at_two;
  std::vector<int> at_five_quarters;
  for (int digits = 2; digits <= 12; ++digits) {
    double const tolerance = std::pow(10.0, -digits);
    at_two.push_back(ProlateSpheroidal<double>(tolerance).width());
    if (digits <= 8) at_five_quarters.push_back(ProlateSpheroidal<double>(tolerance, 1.25).width());
  }
  EXPECT_THAT(at_two, ::testing::ElementsAre(3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13));
  EXPECT_THAT(at_five_quarters, ::testing::ElementsAre(4, 6, 8, 9, 11, 12, 14));
}

template <class Real>
void expect_a_true_limit(double upsampling, double documented) {
  std::string message;
  try {
    static_cast<void>(ProlateSpheroidal<Real>(1e-16, upsampling));
  } catch (Error const& error) {
    message = error.what();
  }
  ASSERT_THAT(message, ::testing::HasSubstr("the finest is "));
  double const finest = std::stod(message.substr(message.rfind(' ')));
  EXPECT_NEAR(finest, documented, documented / 4);
  EXPECT_LE(ProlateSpheroidal<Real>(finest, upsampling).width(), 16);
  EXPECT_FAILS(ProlateSpheroidal<Real>(0.8 * finest, upsampling), "up to 16 cells",
               sizeof(Real) == 4 ? "in float" : "in double");
}

TEST(ProlateWindow, NamesTheFinestToleranceThatItGives) {
  expect_a_true_limit<float>(2, 1.5e-7);
  expect_a_true_limit<float>(1.25, 8.1e-5);
  expect_a_true_limit<double>(2, 1.8e-15);
  expect_a_true_limit<double>(1.25, 2e-9);
}

TEST(ProlateWindow, RefusesArgumentsOutOfRange) {
  for (double const upsampling : {1.24, 2.01, -2.0}) {
    EXPECT_FAILS(ProlateSpheroidal<double>(1e-3, upsampling), "must be from 1.25 to 2");
  }
  for (double const tolerance : {0.0, -1e-3, 1.0}) {
    EXPECT_FAILS(ProlateSpheroidal<double>(tolerance), "must be above 0 and below 1");
  }
}

/// Over the window's largest value.
template <class Real, class Window>
double misfit_of(FittedWindow<Real> const& fitted, Window const& window) {
  double most = 0;
  double peak = 0;
  for (int step = -256 * window.width(); step < 256 * window.width(); ++step) {
    float const distance = (static_cast<float>(step) + 0.5F) / 512;
    double const exact = window(distance);
    most = std::max(most, std::abs(fitted(distance) - exact));
    peak = std::max(peak, std::abs(exact));
  }
  return most / peak;
}

TEST(FittedWindows, StayWithinTheirTolerance) {
  for (int const width : {1, 2, 5, 16}) {
    auto const window = shifted_gaussian(width);
    EXPECT_LE(misfit_of(FittedWindow<double>(window), window), 1e-13) << width;
    EXPECT_LE(misfit_of(FittedWindow<double>(window, 1e-4), window), 1e-4) << width;
    EXPECT_LE(misfit_of(FittedWindow<float>(window), window), 2e-6) << width;
    EXPECT_LE(misfit_of(FittedWindow<double>(Lopsided{width}), Lopsided{width}), 2e-6) << width;
    EXPECT_EQ(FittedWindow<double>(window)(width / 2.0 + 0.01), 0);
  }
}

TEST(FittedWindows, AcceptTheRoundingOfAWindowInFloat) {
  // Kaiser and Bessel's window, in its form with sinh, magnifies the rounding of its square root.
  auto const window = formula(7, [](double distance) {
    auto const z = static_cast<float>(distance) / 3.5F;
    float const root = std::sqrt(1 - z * z);
    return std::sinh(16 * root) / root;
  });
  EXPECT_LE(misfit_of(FittedWindow<float>(window), window), 3e-6);
}

template <class Real>
int degree_of(FittedWindow<Real> const& window) {
  std::size_t degree = 0;
  for (auto const& piece : pieces_of(window).coefficients) {
    for (std::size_t power = degree; power < piece.size(); ++power) {
      if (piece[power] != 0) degree = power;
    }
  }
  return static_cast<int>(degree);
}

TEST(FittedWindows, HaveTheLeastDegreeAndKeepASymmetry) {
  for (int order = 1; order <= 6; ++order) {
    auto const spline =
        formula(order, [=](double x) { return static_cast<double>(b_spline(order)(x)); });
    EXPECT_EQ(degree_of(FittedWindow<float>(spline)), order - 1);
    EXPECT_EQ(degree_of(FittedWindow<double>(spline)), order - 1);
    EXPECT_EQ(pieces_of(FittedWindow<float>(spline)).distinct_cells(), (order + 1) / 2);
  }
  EXPECT_EQ(degree_of(FittedWindow<float>(Lopsided{5})), 3);
  EXPECT_LT(degree_of(FittedWindow<double>(shifted_gaussian(6), 1e-4)),
            degree_of(FittedWindow<double>(shifted_gaussian(6), 1e-8)));
}

TEST(FittedWindows, MayJumpBetweenCells) {
  FittedWindow<float> const steps(formula(2, [](double x) { return x < 0 ? 1 : 3; }));
  EXPECT_EQ(steps(-0.001F), 1);
  EXPECT_EQ(steps(0), 3);
}

TEST(FittedWindows, RefuseWhatPolynomialsCannotFollow) {
  auto const kinked = formula(3, [](double x) { return 1.5 - std::abs(x); });
  EXPECT_FAILS(FittedWindow<double>(kinked), "tolerance of 1e-13", "off by 0.01");
  EXPECT_LE(misfit_of(FittedWindow<double>(kinked, 0.05), kinked), 0.05);
  EXPECT_FAILS(FittedWindow<float>(formula(4, [](double x) { return x < 1.9999 ? 1 : 0; })),
               "smooth within each cell");
  EXPECT_FAILS(FittedWindow<float>(formula(4, [](double x) { return std::sqrt(x); })), "is NaN");
  EXPECT_FAILS(FittedWindow<float>(formula(3, [](double x) { return 1 / x; })),
               "at a distance of 0 is infinite");
  EXPECT_FAILS(FittedWindow<float>(Lopsided{17}), "width must be from 1 to 16");
  EXPECT_FAILS(FittedWindow<float>(Lopsided{4}, 1e-9), "from 1e-7", "in float");
}

TEST(WindowTransforms, OfBSplinesArePowersOfSinc) {
  for (int const order : {1, 2, 5, 16}) {
    EXPECT_LT(std::abs(fourier_transform(BSpline<double>(order), 0) - 1.0), 1e-15);
    for (double const frequency : {-0.7, 3.14, 9.0, 1000.0}) {
      double const exact = std::pow(std::sin(frequency / 2) / (frequency / 2), order);
      EXPECT_LT(std::abs(fourier_transform(BSpline<double>(order), frequency) - exact), 1e-14);
      EXPECT_LT(std::abs(fourier_transform(BSpline<float>(order), frequency) - exact), 2e-7);
    }
  }
}

TEST(WindowTransforms, FindJumpsAndInfiniteSlopes) {
  auto const box = formula(4, [](double x) { return x > -0.3 && x < 1.9999 ? 1 : 0; });
  for (double const frequency : {-2.0, 0.5, 20.0}) {
    Complex const exact =
        (std::polar(1.0, 0.3 * frequency) - std::polar(1.0, -1.9999 * frequency)) /
        Complex(0, frequency);
    EXPECT_LT(std::abs(fourier_transform(box, frequency) - exact), 1e-14) << frequency;
  }
  auto const semicircle = formula(2, [](double x) { return std::sqrt(1 - x * x); });
  EXPECT_LT(std::abs(fourier_transform(semicircle, 0) - std::numbers::pi / 2), 1e-14);
}

TEST(WindowTransforms, RefuseWhatHasNoAnswer) {
  BSpline<double> const window(4);
  EXPECT_FAILS(fourier_transform(window, 1001), "from -1000 to 1000");
  EXPECT_FAILS(deconvolution_factors(window, Axis::bounded(8, 0, 1), 4), "periodic axis");
  EXPECT_FAILS(deconvolution_factors(window, Axis::periodic(8), 9), "modes", "from 1 to 8");
  EXPECT_FAILS(deconvolution_factors(window, Axis::periodic(8), 0), "modes", "from 1 to 8");
  EXPECT_FAILS(deconvolution_factors(formula(4, [](double) { return 1; }), Axis::periodic(8), 6),
               "vanishes at wave number 2");
}

}  // namespace
}  // namespace berth::test
