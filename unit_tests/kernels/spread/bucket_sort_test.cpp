// The GPU's bucket sort of a plan's points, against the keys and positions of the radix sort.

#include "support/spreading.hpp"

namespace berth::test {
namespace {

namespace spread = detail::spread;

template <class Space>
class SpreadBuckets : public OnSpace<Space> {};

#if BERTH_GPU_COMPILER
TYPED_TEST_SUITE(SpreadBuckets, ::testing::Types<Gpu>, );
#else
TYPED_TEST_SUITE(SpreadBuckets, ::testing::Types<Recording>, );
#endif

/// Runs the sort on a scene's points. If it took them, it expects the sorted copy.
template <class Real, int Dimensions, class Space>
bool sorts_by_buckets(Space const& space, Scene const& scene) {
  std::size_t const size = scene.points.size();
  // With one multiprocessor, few points are worth it. Without a survey, only the counts can show
  // that they crowd.
  DeviceFacts device = space.facts();
  device.multiprocessors = 1;
  spread::Problem const problem{.grid = spread::lay_out(scene.axes.data(), Dimensions, scene.width),
                                .real_bytes = sizeof(Real),
                                .points = static_cast<int>(size),
                                .regions = {{1, 1}},
                                .gpu = true,
                                .device = device,
                                .max_scratch = space.max_scratch()};
  LaunchRequest request;
  SpreadMethod::OutputDriven.apply(request);
  spread::Shape const shape = spread::choose(problem, request).shape;

  std::vector<Buffer<Real, Space>> given;
  std::vector<Buffer<spread::Position<Real>, Space>> sorted;
  Buffer<std::uint32_t, Space> keys(space, size);
  Buffer<int, Space> order(space, size);
  spread::ColumnSource<Real, Dimensions> source{{}, problem.points};
  spread::PointColumns<Real> columns{keys.data(), order.data(), {}};
  for (int d = 0; d < Dimensions; ++d) {
    given.push_back(coordinates<Real>(space, scene, static_cast<std::size_t>(d)));
    source.axes[d] = {given.back().data(), sizeof(Real)};
    columns.positions[d] = sorted.emplace_back(space, size).data();
  }
  spread::BucketSort<Space, Real> sort(space);
  if (!sort.run(problem, shape, source, columns)) return false;

  auto const found_keys = keys.to_host();
  auto indices = order.to_host();
  EXPECT_TRUE(std::ranges::is_sorted(found_keys));
  std::size_t wrong = 0;
  for (std::size_t d = 0; d < Dimensions; ++d) {
    auto const positions = sorted[d].to_host();
    for (std::size_t i = 0; i < size; ++i) {
      auto const& [x, y, z] = scene.points.at(static_cast<std::size_t>(indices[i]));
      spread::PerAxis<Real> const point{static_cast<Real>(x), static_cast<Real>(y),
                                        static_cast<Real>(z)};
      auto const axis = static_cast<int>(d);
      auto const expected = spread::position_of(shape.grid.axes[axis], point[axis]);
      wrong += found_keys[i] != spread::key_of<Dimensions>(shape.grid, point) ||
               positions[i].offset() != expected.offset() ||
               positions[i].fraction() != expected.fraction();
    }
  }
  EXPECT_EQ(wrong, 0U);
  std::ranges::sort(indices);
  EXPECT_EQ(std::ranges::adjacent_find(indices), indices.end());
  return true;
}

Scene even_scene(std::vector<Axis> const& axes, int points) {
  Scene scene{axes, 3};
  scene.add_points(points, -0.01, 1.01);
  return scene;
}

TYPED_TEST(SpreadBuckets, EvenPointsAreSortedWhole) {
  auto const space = this->space();
  int const points = GpuExecutionSpace<TypeParam> ? 400'009 : 33'001;
  EXPECT_TRUE((sorts_by_buckets<float, 1>(space, even_scene({Axis::periodic(3'000'017)}, points))));
  EXPECT_TRUE((sorts_by_buckets<double, 2>(
      space, even_scene({Axis::bounded(301, 0, 1), Axis::periodic(99)}, points))));
  EXPECT_TRUE((sorts_by_buckets<float, 3>(
      space,
      even_scene({Axis::periodic(50), Axis::periodic(41), Axis::bounded(70, 0, 1)}, points))));
}

TYPED_TEST(SpreadBuckets, ADenserRegionMakesTheBucketsNarrower) {
  Scene scene = even_scene({Axis::periodic(100'000)}, 1000);
  scene.add_points(40'000, 0.3, 0.32);
  EXPECT_TRUE((sorts_by_buckets<float, 1>(this->space(), scene)));
}

TYPED_TEST(SpreadBuckets, PointsThatCrowdAreLeftToTheRadixSort) {
  Scene scene = even_scene({Axis::periodic(100'000)}, 1000);
  scene.add_points(60'000, 0.3, 0.30001);
  EXPECT_FALSE((sorts_by_buckets<float, 1>(this->space(), scene)));
}

#if !BERTH_GPU_COMPILER
TEST(SpreadBucketLimits, AGpuThatCannotLaunchItsTeamsTakesTheRadixSort) {
  Scene const scene = even_scene({Axis::periodic(100'000)}, 33'000);
  DeviceFacts device = known_device("h200");
  EXPECT_FALSE((sorts_by_buckets<float, 1>(Recording(device, {.registers = 128}), scene)));
  device.max_shared_per_block = 20'000;
  EXPECT_FALSE((sorts_by_buckets<float, 1>(Recording(device), scene)));
  EXPECT_TRUE((sorts_by_buckets<double, 1>(Recording(known_device("mi250x")), scene)));
}
#endif

// A plan takes the bucket sort from one wave of full teams on.
TYPED_TEST(SpreadBuckets, APlanWithManyPointsGivesTheDirectSum) {
  auto space = this->space();
  if constexpr (std::is_same_v<TypeParam, Recording>) {
    DeviceFacts device = space.facts();
    device.multiprocessors = 1;
    space = Recording(device);
  }
  Scene scene = even_scene({Axis::bounded(900, 0, 1), Axis::periodic(200)},
                           25'001 * space.facts().multiprocessors);
  scene.width = 2;
  Spreader const each = spreader<double, 2>(space);
  EXPECT_EQ(Expected(each, scene).check(SpreadMethod::OutputDriven).sorts, 1);
  if constexpr (std::is_same_v<TypeParam, Recording>) {
    EXPECT_EQ(
        std::ranges::count(space.launches(), "berth::spread::sort_buckets", &LaunchPlan::label), 1);
  }
}

}  // namespace
}  // namespace berth::test
