// GoogleMock matchers for launch plans. The test that includes this links GoogleMock itself.
//
//     EXPECT_THAT(posing.launches(), ElementsAre(AllOf(HasLabel("traverse"), HasOccupancy(25))));
//
// Each takes a value or another matcher, such as `HasOccupancy(DoubleNear(33, 2))`.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>

#include <gmock/gmock.h>

#include <berth/core/plan.hpp>

namespace berth::matchers {

using PlanMatcher = ::testing::Matcher<LaunchPlan const&>;

inline PlanMatcher HasLabel(::testing::Matcher<std::string_view> const& label) {
  return ::testing::Field("label", &LaunchPlan::label, label);
}

/// The occupancy in percent given enough items, so a small test sees what a full-size run gets.
inline PlanMatcher HasOccupancy(::testing::Matcher<double> const& percent) {
  return ::testing::Property("occupancy", &LaunchPlan::occupancy, percent);
}

inline PlanMatcher HasResidentBlocks(::testing::Matcher<int> const& blocks) {
  return ::testing::Field("resident_blocks", &LaunchPlan::resident_blocks, blocks);
}

inline PlanMatcher HasBlockSize(::testing::Matcher<int> const& threads) {
  return ::testing::Field("block_size", &LaunchPlan::block_size, threads);
}

inline PlanMatcher HasGridSize(::testing::Matcher<std::int64_t> const& blocks) {
  return ::testing::Field("grid_size", &LaunchPlan::grid_size, blocks);
}

inline PlanMatcher HasRegisters(::testing::Matcher<int> const& per_thread) {
  using ::testing::Field;
  return Field("kernel", &LaunchPlan::kernel,
               Field("registers", &KernelFacts::registers, per_thread));
}

/// Bytes per thread. On NVIDIA's GPUs, this is all that is known of spills.
inline PlanMatcher HasLocalMemory(::testing::Matcher<int> const& bytes) {
  using ::testing::Field;
  return Field("kernel", &LaunchPlan::kernel,
               Field("local_memory", &KernelFacts::local_memory, bytes));
}

/// It never matches where they are not known: only the compiled kernels of AMD's GPUs tell them.
inline PlanMatcher HasSpilledRegisters(::testing::Matcher<int> const& per_thread) {
  using ::testing::Field;
  return Field(
      "kernel", &LaunchPlan::kernel,
      Field("spilled_registers", &KernelFacts::spilled_registers, ::testing::Optional(per_thread)));
}

inline PlanMatcher IsLimitedBy(::testing::Matcher<Limit> const& limit) {
  return ::testing::Field("limit", &LaunchPlan::limit, limit);
}

/// The launch has the property of this name, with this status.
inline PlanMatcher HasOutcome(std::string_view property, ::testing::Matcher<Status> const& status) {
  using ::testing::Field;
  return Field("outcomes", &LaunchPlan::outcomes,
               ::testing::Contains(::testing::AllOf(
                   Field("property", &Outcome::property, ::testing::Eq(std::string(property))),
                   Field("status", &Outcome::status, status))));
}

/// No property was clamped or ignored.
inline PlanMatcher HonoursEveryProperty() {
  using ::testing::Field;
  return Field("outcomes", &LaunchPlan::outcomes,
               ::testing::Each(Field("status", &Outcome::status, Status::honoured)));
}

}  // namespace berth::matchers
