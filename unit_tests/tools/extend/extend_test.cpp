#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include <gmock/gmock.h>

#include <berth/extend.hpp>

namespace berth {
namespace {

struct Cells {
  std::int64_t count;

  [[nodiscard]] LaunchRequest request() const { return {.items = count}; }
};

template <class Space, class Properties = extend::NoProperties>
struct CellPolicy : extend::PolicyBase<Space, Cells, Properties> {
  template <class OtherSpace, class OtherTag, class OtherProperties>
  using rebind = CellPolicy<OtherSpace, OtherProperties>;

  using extend::PolicyBase<Space, Cells, Properties>::PolicyBase;
};

TEST(Extend, APolicyOfOnesOwnKeepsItsProperties) {
  auto const hinted = prefer(CellPolicy<Serial>(Serial{}, Cells{7}), ThreadCount(3));
  EXPECT_EQ(hinted.domain().count, 7);
  EXPECT_EQ(query(hinted, ThreadCount{}).value_or(ThreadCount{}).value(), 3);
  static_assert(std::is_copy_constructible_v<decltype(hinted)>);
  static_assert(!std::is_constructible_v<CellPolicy<Serial>, decltype(hinted)>);
}

TEST(Extend, APinnedArrayHoldsWhatALaunchWrites) {
  auto const squares = extend::make_pinned<int>(Serial{}, 4);
  parallel_for(RangePolicy(Serial{}, 0, 4), [data = squares.get()](int i) { data[i] = i * i; });
  EXPECT_EQ(squares[3], 9);
  EXPECT_THROW(static_cast<void>(extend::make_pinned<int>(Serial{}, 0)), Error);
}

TEST(Extend, AnAlarmOnTheHostNamesTheLaunchAndTheIndex) {
  auto const check_indices_up_to = [](int last) {
    extend::with_index_alarm(Serial{}, "gather", "the cell", [&](extend::IndexAlarm alarm) {
      parallel_for("gather", RangePolicy(Serial{}, 0, last + 1), [=](int i) {
        if (i >= 4) alarm.raise(i, 4);
      });
    });
  };
  check_indices_up_to(3);
  EXPECT_THAT([&] { check_indices_up_to(4); },
              testing::ThrowsMessage<Error>(
                  testing::HasSubstr("launch 'gather': the cell 4 is out of range: there are 4")));
}

TEST(Extend, EachWorkerOfALoopsPlanRunsOnce) {
  LaunchPlan const plan = explain(RangePolicy(DefaultHostSpace{}, 0, 1000), [](int /*i*/) {});
  std::vector<std::atomic<int>> calls(static_cast<std::size_t>(plan.threads));
  extend::run_workers(plan, [&](int worker) { ++calls.at(static_cast<std::size_t>(worker)); });
  ASSERT_FALSE(calls.empty());
  for (auto const& count : calls) EXPECT_EQ(count.load(), 1);
  EXPECT_THROW(extend::run_workers(plan, [](int /*worker*/) { extend::fail("stop"); }), Error);
}

TEST(Extend, AWorkspaceIsKeptForTheNextUseButNotShared) {
  using Workspace = extend::HostWorkspace<Cells>;
  std::byte const* const first = Workspace().reserve(1000);
  Workspace outer;
  EXPECT_EQ(outer.reserve(10), first);
  EXPECT_NE(Workspace().reserve(10), first);
  EXPECT_THROW(outer.reserve(-1), Error);
}

TEST(Extend, FillZeroClearsOnlyItsSpan) {
  std::array values{1, 2, 3, 4};
  extend::fill_zero(Serial{}, extend::as_span<int, Serial>("the values", values).subspan(1, 2));
  EXPECT_THAT(values, testing::ElementsAre(1, 0, 0, 4));
}

TEST(Extend, FloatBitsAreThoseOfIeee754) {
  using Format = extend::FloatBits<float>;
  EXPECT_EQ(Format::of(-1.0F), 0xBF80'0000U);
  EXPECT_EQ(Format::of_magnitude(-1.0F), 0x3F80'0000U);
  EXPECT_EQ(Format::to_real(0x4000'0000U), 2.0F);
}

}  // namespace
}  // namespace berth
