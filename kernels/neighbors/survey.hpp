// The first step of a build: checks the primitives, finds their bounds, and draws a sample. It is
// the one step that the host waits for.
#pragma once

#include <cstddef>
#include <memory>

#include <berth/kernels/neighbors/primitives.hpp>
#include <berth/kernels/neighbors/sample.hpp>

namespace berth::detail::neighbors {

/// An item takes several primitives, so that a GPU has all their loads under way at once.
/// Before those items come one for each point of the sample.
template <class Real>
struct Summarise {
  static constexpr int per_item = 4;

  Primitives<Real> primitives;
  int items;
  Point<Real>* sample;
  int sample_size;

  BERTH_INLINE_FUNCTION void operator()(int nth, Summary<Real>& summary) const {
    if (int const item = nth - sample_size; item < 0) {
      sample[nth] = primitives.position(primitives.sampled(nth, sample_size));
    } else if (primitives.boxes == nullptr && primitives.radii == nullptr) {
      include_points(item, summary);
    } else {
      for (std::int64_t i = item; i < primitives.size; i += items)
        include(static_cast<int>(i), summary);
    }
  }

  BERTH_INLINE_FUNCTION void include_points(int item, Summary<Real>& summary) const {
    auto const index = [&](int nth) {
      return item < primitives.size - nth * items ? item + nth * items : item;
    };
    Point<Real> points[per_item];
    BERTH_UNROLL
    for (int nth = 0; nth < per_item; ++nth) points[nth] = primitives.points[index(nth)];
    BERTH_UNROLL
    for (int nth = 0; nth < per_item; ++nth) {
      bool const valid = has_coordinates_up_to(points[nth], max_coordinate<Real>);
      summary.include(valid ? points[nth] : Point<Real>{}, index(nth), valid);
    }
  }

  BERTH_INLINE_FUNCTION void include(int i, Summary<Real>& summary) const {
    Real const radius = primitives.radii != nullptr ? primitives.radii[i] : 0;
    summary.include(primitives.position(i), i, primitives.is_valid(i) && is_radius(radius));
    Real const finite = smaller(is_radius(radius) ? radius : 0, 4 * max_coordinate<Real>);
    summary.largest_radius = larger(summary.largest_radius, finite);
    summary.radius_sum += finite;
  }

  BERTH_INLINE_FUNCTION void init(Summary<Real>& summary) const { summary = {}; }

  BERTH_INLINE_FUNCTION void join(Summary<Real>& into, Summary<Real> const& from) const {
    into.bounds.include(from.bounds);
    into.largest_radius = larger(into.largest_radius, from.largest_radius);
    into.radius_sum += from.radius_sum;
    if (from.first_invalid < into.first_invalid) into.first_invalid = from.first_invalid;
  }
};

template <class Space, class Real>
class Surveyor {
 public:
  /// The result is valid until the next call.
  Sample<Real> const& survey(Steps<Space> const& steps, Primitives<Real> const& primitives) {
    int const count = sample_size(primitives.size);
    sample_.population = primitives.size;
    sample_.summary = {};
    sample_.points = {};
    if (count == 0) return sample_;

    if (room_ < count) {
      drawn_ = extend::make_pinned<Point<Real>>(steps.space, static_cast<std::size_t>(count));
      room_ = count;
    }
    int const items = extend::divide_up(primitives.size, Summarise<Real>::per_item);
    parallel_reduce("berth::bvh::survey", steps.over(count + items),
                    Summarise<Real>{primitives, items, drawn_.get(), count}, sample_.summary);
    sample_.points = {drawn_.get(), static_cast<std::size_t>(count)};
    sample_.summary.bounds = primitives.periods.wrap(sample_.summary.bounds);
    return sample_;
  }

  /// The same, but it throws an Error that names the first primitive that is not valid.
  Sample<Real> const& checked_survey(Steps<Space> const& steps,
                                     Primitives<Real> const& primitives) {
    auto const first = survey(steps, primitives).summary.first_invalid;
    if (first >= primitives.size) return sample_;
    bool const box = primitives.boxes != nullptr;
    extend::fail(box ? "the box" : "the point", " with index ", first,
                 " has a coordinate that is NaN, infinite, or beyond ",
                 sizeof(Real) == 4 ? "1e18" : "1e150",
                 box ? ", or a lower corner above its upper one" : "",
                 primitives.radii != nullptr ? ", or a radius that is negative or NaN" : "");
  }

 private:
  std::shared_ptr<Point<Real>[]> drawn_;
  int room_ = 0;
  Sample<Real> sample_;
};

}  // namespace berth::detail::neighbors
