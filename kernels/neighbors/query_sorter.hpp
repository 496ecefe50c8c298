// Orders queries so that neighbouring threads search the same part of an index.
#pragma once

#include <span>

#include <berth/kernels/neighbors/bvh/build.hpp>
#include <berth/kernels/neighbors/survey.hpp>

namespace berth::detail::neighbors {

template <class Space, class Real>
class QuerySorter {
 public:
  explicit QuerySorter(Space const& space) : points_(space, 0), run_count_(space, 0) {}

  /// It waits once. Queries may be NaN.
  void sort(Steps<Space> const& steps, Primitives<Real> const& queries, Workspace<Space>& workspace,
            std::span<int> order) {
    if (queries.size == 0) return;
    Sample<Real> const& sample = surveyor_.survey(steps, queries);
    buffers::grow(points_, queries.size);
    buffers::grow(run_count_, 1);
    sort_along_curve(steps, queries, sample, point_leaves.most, workspace, run_count_.data(),
                     points_.data());
    parallel_for("berth::bvh::order", steps.over(queries.size),
                 WriteOrder<Real>{points_.data(), order.data()});
  }

  [[nodiscard]] std::size_t size_bytes() const {
    return points_.size_bytes() + run_count_.size_bytes();
  }

 private:
  Surveyor<Space, Real> surveyor_;
  Buffer<StoredPoint<Real>, Space> points_;
  Buffer<int, Space> run_count_;
};

}  // namespace berth::detail::neighbors
