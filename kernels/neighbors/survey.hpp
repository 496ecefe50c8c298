// The first step of a build: checks the primitives, finds their bounds, and draws a sample. It is
// the one step that the host waits for.
#pragma once

#include <cstring>
#include <vector>

#include <berth/kernels/neighbors/primitives.hpp>
#include <berth/kernels/neighbors/sample.hpp>


namespace berth::detail::neighbors {

template <class Real>
struct Summarise {
  Primitives<Real> primitives;
  Point<Real>* sample;
  int sample_size;

  BERTH_INLINE_FUNCTION void operator()(int i, Summary<Real>& summary) const {
    if (i < sample_size) sample[i] = primitives.position(primitives.sampled(i, sample_size));
    bool valid = primitives.is_valid(i);
    summary.bounds.include(primitives.position(i));
    if (primitives.radii != nullptr) {
      Real const radius = primitives.radii[i];
      valid = valid && is_radius(radius);
      Real const finite = valid ? smaller(radius, 4 * max_coordinate<Real>) : 0;
      summary.largest_radius = larger(summary.largest_radius, finite);
      summary.radius_sum += double{finite};
    }
    if (!valid && i < summary.first_invalid) summary.first_invalid = i;
  }

  BERTH_INLINE_FUNCTION void init(Summary<Real>& summary) const { summary = {}; }

  BERTH_INLINE_FUNCTION void join(Summary<Real>& into, Summary<Real> const& from) const {
    into.bounds.include(from.bounds);
    into.largest_radius = larger(into.largest_radius, from.largest_radius);
    if (from.first_invalid < into.first_invalid) into.first_invalid = from.first_invalid;
    into.radius_sum += from.radius_sum;
  }
};

template <class Space, class Real>
class Surveyor {
 public:
  explicit Surveyor(Space const& space) : found_(space, 0) {}

  /// The result is valid until the next call.
  Sample<Real> const& survey(Steps<Space> const& steps, Primitives<Real> const& primitives) {
    int const count = sample_size(primitives.size);
    sample_.population = primitives.size;
    sample_.summary = {};
    sample_.points = {};
    if (count == 0) return sample_;

    if (std::size_t const needed = header + static_cast<std::size_t>(count); found_.size() < needed) {
      on_host_.resize(needed);
      found_ = Buffer<Point<Real>, Space>(steps.space, needed);
    }
    parallel_reduce("berth::bvh::survey", steps.over(primitives.size),
                    Summarise<Real>{primitives, found_.data() + header, count},
                    reinterpret_cast<Summary<Real>*>(found_.data()));
    found_.copy_to(std::span(on_host_).first(found_.size()));
    std::memcpy(static_cast<void*>(&sample_.summary), on_host_.data(), sizeof(Summary<Real>));
    sample_.points = std::span(on_host_).subspan(header, static_cast<std::size_t>(count));
    return sample_;
  }

  /// The same, but it throws an Error that names the first primitive that is not valid.
  Sample<Real> const& checked_survey(Steps<Space> const& steps, Primitives<Real> const& primitives) {
    auto const first = survey(steps, primitives).summary.first_invalid;
    if (first >= primitives.size) return sample_;
    bool const box = primitives.boxes != nullptr;
    extend::fail(box ? "the box" : "the point", " with index ", first,
                 " has a coordinate that is NaN, infinite, or beyond ",
                 sizeof(Real) == 4 ? "1e18" : "1e150",
                 box ? ", or a lower corner above its upper one" : "",
                 primitives.radii != nullptr ? ", or a radius that is negative or NaN" : "");
  }

  [[nodiscard]] std::size_t size_bytes() const { return found_.size_bytes(); }

 private:
  /// The summary takes the place of so many points before the sample, so that one copy gets both.
  static constexpr std::size_t header = extend::divide_up(sizeof(Summary<Real>), sizeof(Point<Real>));

  Buffer<Point<Real>, Space> found_;
  std::vector<Point<Real>> on_host_;
  Sample<Real> sample_;
};

}  // namespace berth::detail::neighbors
