// Every launch has a name.

#include <sstream>

#include "support/spaces.hpp"

namespace berth::test {
namespace {

struct RedTag {};

struct Relax {
  void operator()(int /*i*/) const {}
  void operator()(RedTag /*tag*/, int /*i*/) const {}
  void operator()(int /*i*/, int& /*sum*/) const {}
  void operator()(int /*i*/, Scatter<int> const& /*scatter*/) const {}
};

using ::testing::HasSubstr;

constexpr RangePolicy<Serial, void, int> ten(Serial{}, 0, 10);

TEST(Names, WithoutALabelAreTheFunctorsTypeAndTag) {
  int sum = 0;
  std::vector<int> target(1);
  EXPECT_EQ(explain(ten, Relax{}).name(), "berth::test::Relax");
  EXPECT_EQ(explain_reduce(ten, Relax{}, sum).name(), "berth::test::Relax");
  EXPECT_EQ(explain_scatter(ten, Relax{}, target).name(), "berth::test::Relax");
  EXPECT_EQ(explain(with_tag<RedTag>(ten), Relax{}).name(),
            "berth::test::Relax/berth::test::RedTag");

  std::ostringstream text;
  text << explain(ten, Relax{});
  EXPECT_THAT(text.str(), HasSubstr("launch 'berth::test::Relax' on Serial"));
  EXPECT_FAILS(parallel_for(require(ten, ThreadCount{2}), Relax{}),
               "launch 'berth::test::Relax': ");
}

struct Stray {
  void operator()(int i, Scatter<int> const& scatter) const { scatter.add(i, 1); }
};

TEST(Names, StandInTheErrorOfARunningLaunch) {
  std::vector<int> target(1);
  EXPECT_FAILS(parallel_scatter(ten, Stray{}, target), "Stray': the ");
}

TEST(Names, ALabelComesFirstAndTheKernelIsKept) {
  Recording const space(known_device("h100"));
  parallel_for("work", RangePolicy(space, 0, 10), Relax{});
  parallel_for(RangePolicy(space, 0, 10), Relax{});
  EXPECT_EQ(space.launches().at(0).name(), "work");
  EXPECT_EQ(space.launches().at(0).kernel_name(), "berth::test::Relax");
  EXPECT_EQ(space.launches().at(1).name(), "berth::test::Relax");
  EXPECT_EQ(space.launches().at(1).label, "");
}

std::string_view name_in_overload(int /*which*/) {
  return explain(ten, [](int /*i*/) {}).name();
}

std::string_view name_in_overload(double /*which*/) {
  return explain(ten, [](int /*i*/) {}).name();
}

TEST(Names, DifferForAllKernelsAndStay) {
  auto const first = [](int /*i*/) {};
  auto const second = [](int /*i*/) {};
  EXPECT_THAT(explain(ten, first).name(), HasSubstr("lambda"));
  EXPECT_NE(explain(ten, first).name(), explain(ten, second).name());
  EXPECT_EQ(explain(ten, first).name(), explain(prefer(ten, ThreadCount{1}), first).name());
  EXPECT_NE(name_in_overload(1), name_in_overload(1.0));
  EXPECT_EQ(explain(ten, first), explain(ten, second));
}

}  // namespace
}  // namespace berth::test
