// An index's memory, and the steps that fill it for a chosen method.
#pragma once

#include <cstddef>

#include <berth/kernels/neighbors/bvh/build.hpp>
#include <berth/kernels/neighbors/cell_list/build.hpp>
#include <berth/kernels/neighbors/choice.hpp>
#include <berth/kernels/neighbors/searches/boxes.hpp>
#include <berth/kernels/neighbors/searches/contents.hpp>

namespace berth::detail::neighbors {

template <class Real>
struct Renumber {
  StoredPoint<Real>* points;

  BERTH_FUNCTION void operator()(int i) const { points[i].index = i; }
};

/// If a step throws, it is left empty.
template <class Space, class Real>
class Structure {
 public:
  /// `radius` is the one that searches are expected to have, or 0.
  Structure(Space const& space, Real radius)
      : radius_(radius),
        workspace_(space),
        points_(space, 0),
        reaches_(space, 0),
        boxes_(space, 0),
        hierarchy_(space),
        cells_(space) {}

  void build(Steps<Space> const& steps, Primitives<Real> const& primitives,
             Sample<Real> const& sample, Choice<Real> const& choice) {
    size_ = 0;
    choice_ = choice;
    if (primitives.size > 0) {
      buffers::grow(points_, primitives.size);
      // Only the tree's order shows which points lie closest together.
      bool const tiny = primitives.boxes == nullptr && is_tiny(sample);
      if (is_tree() || tiny) {
        auto const order = hierarchy_.sort(steps, primitives, sample, workspace_, points_.data());
        if (tiny) hierarchy_.check_spacing(steps, points_.data());
        if (is_tree()) hierarchy_.split(steps, order, points_.data(), NodeRoom::for_any_points);
      }
      if (!is_tree()) cells_.build(steps, primitives, choice.cells, workspace_, points_.data());
    }
    finish(steps, primitives, sample);
  }

  /// Moves a tree's primitives, and keeps its leaves.
  void refit(Steps<Space> const& steps, Primitives<Real> const& primitives,
             Sample<Real> const& sample) {
    size_ = 0;
    parallel_for("berth::bvh::move", steps.over(primitives.size),
                 StorePoints<Real>{primitives, nullptr, points_.data()});
    finish(steps, primitives, sample);
  }

  void renumber(Steps<Space> const& steps) {
    parallel_for("berth::bvh::renumber", steps.over(size_), Renumber<Real>{points_.data()});
  }

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] Choice<Real> const& choice() const { return choice_; }
  [[nodiscard]] bool is_tree() const { return choice_.method == SearchMethod::Bvh; }
  [[nodiscard]] bool has_radii() const { return has_radii_; }
  [[nodiscard]] Periods<Real> const& periods() const { return periods_; }
  [[nodiscard]] StoredPoint<Real> const* points() const { return points_.data(); }
  [[nodiscard]] Workspace<Space>& workspace() { return workspace_; }

  template <IndexKind Kind>
  [[nodiscard]] Contents<Real, Kind> contents() const {
    return {points_.data(), size_, tree(),
            size_ > 0 && !is_tree() ? cells_.table() : CellTable<Real>{}, periods_};
  }

  [[nodiscard]] BoxContents<Real> box_contents() const {
    return {points_.data(), boxes_.data(), size_, tree()};
  }

  [[nodiscard]] PointRadii<Real> radii() const {
    return {reaches_.data(), hierarchy_.child_reaches(), Ball<Real>::of(largest_radius_)};
  }

  [[nodiscard]] std::size_t size_bytes() const {
    return workspace_.size_bytes() + points_.size_bytes() + reaches_.size_bytes() +
           boxes_.size_bytes() + hierarchy_.size_bytes() + cells_.size_bytes();
  }

 private:
  [[nodiscard]] Tree<Real> tree() const {
    return size_ > 0 && is_tree() ? hierarchy_.tree() : Tree<Real>{};
  }

  void finish(Steps<Space> const& steps, Primitives<Real> const& primitives,
              Sample<Real> const& sample) {
    Extents<Real> extents;
    if (primitives.radii != nullptr) {
      buffers::grow(reaches_, primitives.size);
      extents.reaches = reaches_.data();
    }
    if (primitives.boxes != nullptr) {
      buffers::grow(boxes_, primitives.size);
      extents.boxes = boxes_.data();
    }
    if (extents.reaches != nullptr || extents.boxes != nullptr) {
      parallel_for("berth::bvh::extents", steps.over(primitives.size),
                   StoreExtents<Real>{primitives, points_.data(), extents});
    }
    if (is_tree() && primitives.size > 0) hierarchy_.fit(steps, points_.data(), extents, radius_);
    has_radii_ = primitives.radii != nullptr || primitives.size == 0;
    largest_radius_ = sample.summary.largest_radius;
    periods_ = primitives.periods;
    size_ = primitives.size;
  }

  Real radius_;
  Workspace<Space> workspace_;
  Buffer<StoredPoint<Real>, Space> points_;
  Buffer<Real, Space> reaches_;
  Buffer<BoundingBox<Real>, Space> boxes_;
  Hierarchy<Space, Real> hierarchy_;
  CellList<Space, Real> cells_;
  Choice<Real> choice_;
  Periods<Real> periods_;
  Real largest_radius_ = 0;
  bool has_radii_ = false;
  int size_ = 0;
};

}  // namespace berth::detail::neighbors
