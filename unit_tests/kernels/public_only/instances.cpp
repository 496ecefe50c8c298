// Instantiates the kernels' templates, so that the compiler looks up every name in them.
// It is never linked or run.
#include <complex>
#include <span>

#include <berth/kernels/bvh.hpp>
#include <berth/kernels/gemm.hpp>
#include <berth/kernels/histogram.hpp>
#include <berth/kernels/neighbors.hpp>
#include <berth/kernels/spread.hpp>

namespace {

template <class Space>
void search(Space const& space, std::span<berth::Point<float> const> points, std::span<int> indices,
            std::span<float> distances) {
  auto const tree = berth::build_bvh(space, points);
  auto const order = tree.morton_order(points);
  berth::Queries<float> const queries{points, order.span()};
  berth::RangePolicy const all(space, 0, 1);
  berth::parallel_for("count", all, tree.count_within(queries, 1, indices));
  berth::parallel_for("visit", all, tree.for_each_within(queries, 1, [](int, int) {}));
  berth::parallel_for("nearest", all, tree.find_nearest(queries, 1, indices, distances));

  auto index = berth::build_index(berth::SearchPolicy(space, {}, berth::PeriodicBox{}), points);
  index.sort_queries(points, indices);
  berth::parallel_for("pairs", all, index.for_each_pair(index.symmetric_radii(), [](int, int) {}));
  berth::NeighborList(space).build(all, index, points, distances);
  berth::find_clusters(all, index, 1, indices);
  auto const boxes =
      berth::build_index(berth::SearchPolicy(space), std::span<berth::BoundingBox<float>>());
  berth::parallel_for("overlaps", all, boxes.for_each_pair([](int, int) {}));
  berth::parallel_for("rays", all,
                      boxes.find_hits({}, [](int, int) { return 0.0F; }, 1, indices, distances));
}

template <class Space, class Value>
void spread(Space const& space, std::span<float const> x, std::span<Value> values) {
  berth::Axis const axis = berth::Axis::periodic(8);
  auto plan = berth::make_spread_plan<Value>(berth::SpreadPolicy(space, axis, axis),
                                             berth::ExpSemicircle<float>(1e-3));
  plan.set_points(x, x);
  plan.spread(values, values);
  plan.interpolate(values, values);
  static_cast<void>(plan.tune("spread", {x, x}, values, values));
  static_cast<void>(berth::explain(plan));
}

template <class Space>
void multiply(Space const& space, std::span<float const> a, std::span<float> c) {
  berth::gemm(space, {}, 1, a, a, 0, c, berth::tune_gemm<float>(space, {}, a, a));
}

template <class Space>
void histograms(Space const& space, std::span<int const> counts,
                std::span<std::uint8_t const> bins) {
  auto const matrix = berth::BinnedMatrix<Space>::dense(space, counts, bins);
  auto const policy = berth::prefer(berth::HistogramPolicy(space, 1), berth::Deterministic{});
  berth::gradient_histograms("sums", policy, matrix, {}, {});
  static_cast<void>(berth::explain_histograms("sums", policy, matrix, {}, {}));
}

template <class Space>
void all(Space const& space) {
  search(space, {}, {}, {});
  spread<Space, std::complex<float>>(space, {}, {});
  multiply(space, {}, {});
  histograms(space, {}, {});
}

[[maybe_unused]] void instantiate(berth::DefaultHostSpace const& host,
                                  berth::Recording const& recording) {
  all(host);
  all(recording);  // It takes the kernels for a GPU.
}

}  // namespace
