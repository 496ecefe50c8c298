// The estimates for several components and for moving points. They build on that of one window.

#include <algorithm>
#include <cmath>

#include <berth/kernels/spread/costs.hpp>
#include <berth/kernels/spread/prices.hpp>

namespace berth::detail::spread {
namespace {

using namespace prices;

/// Times are in nanoseconds of one multiprocessor or host thread, until `seconds` shares them out.
class StepModel {
 public:
  StepModel(Problem const& problem, Shape const& shape)
      : problem_(problem),
        shape_(shape),
        points_(problem.points),
        words_(problem.cell_bytes() / 4.0),
        units_(problem.gpu ? problem.device.multiprocessors : problem.threads) {}

  [[nodiscard]] double spreading() const {
    ComponentsShape const& components = problem_.spread;
    if (shape_.boxed && problem_.gpu) {
      // The points of a cell share one addition to the box.
      double const sharing = 1 + problem_.density() * problem_.crowding();
      double const term = box_summed_term_ns + box_added_term_ns / sharing;
      return in_boxes(components, term) + 1e-9 * clear_launch_ns;
    }
    bool const atomic =
        shape_.method == SpreadMethod::Atomic || shape_.method == SpreadMethod::SortedAtomic;
    if (shape_.boxed) {
      double const bytes = box_nodes(components) * problem_.cell_bytes();
      return by_rows(components) + seconds(bytes * (host_tile_byte_ns + host_added_byte_ns));
    }
    if (atomic && shape_.in_place && !problem_.gpu && problem_.threads == 1) {
      return host_grid_over_box * by_rows(components);
    }
    // The atomic methods pass over the nodes that lie outside a component's own window.
    double const windows =
        atomic ? problem_.window_nodes(components) / problem_.window_nodes({}) : components.count;
    return windows * estimate_one_window(problem_, shape_);
  }

  [[nodiscard]] double interpolation() const {
    ComponentsShape const& components = problem_.interpolated;
    return shape_.boxed && problem_.gpu ? in_boxes(components, box_read_term_ns)
                                        : by_rows(components);
  }

  /// What points that lie in no order cost: in the grid if they are not sorted, and else in the
  /// user's arrays.
  [[nodiscard]] double jumps() const {
    double const components = (problem_.spread.count + problem_.interpolated.count) / 2.0;
    if (shape_.method != SpreadMethod::Atomic) {
      double const numbers = components + problem_.grid.dimensions;
      return problem_.jumps * missed(points_ * numbers * problem_.real_bytes) *
             seconds(points_ * numbers * (problem_.gpu ? jump_number_ns : host_jump_number_ns));
    }
    return problem_.jumps * grid_misses();
  }

  [[nodiscard]] double strays() const {
    if (!shape_.boxed) return grid_misses();
    return seconds(points_ * mean_terms() * (problem_.gpu ? stray_term_ns : host_stray_term_ns));
  }

  [[nodiscard]] double sorting() const {
    if (shape_.method == SpreadMethod::Atomic) return 0;
    double const copied = shape_.in_place ? 0 : problem_.grid.dimensions;
    if (problem_.gpu) {
      return 1e-9 * sort_launches_ns +
             seconds(points_ * (sorted_point_ns + copied * copied_axis_ns));
    }
    return 8e-9 * host_launch_ns +
           seconds(points_ * (host_sorted_point_ns + copied * host_copied_axis_ns));
  }

 private:
  [[nodiscard]] double seconds(double nanoseconds) const { return 1e-9 * nanoseconds / units_; }

  [[nodiscard]] double mean_terms() const {
    return (problem_.window_nodes(problem_.spread) + problem_.window_nodes(problem_.interpolated)) /
           2;
  }

  [[nodiscard]] double missed(double bytes) const {
    return missed_share(bytes, problem_.gpu ? cache_bytes * units_ : host_cache_bytes);
  }

  [[nodiscard]] double grid_misses() const {
    double const bytes = static_cast<double>(problem_.grid.nodes()) * problem_.cell_bytes() *
                         (problem_.spread.count + problem_.interpolated.count) / 2;
    double const rows = points_ * mean_terms() / problem_.grid.width;
    return seconds(rows * (problem_.gpu ? jump_row_ns * (0.25 + missed(bytes))
                                        : host_jump_row_ns * missed(bytes)));
  }

  /// In the boxes of all teams that have points.
  [[nodiscard]] double box_nodes(ComponentsShape const& components) const {
    double teams = points_ / shape_.chunk;
    for (Region const& region : problem_.regions) {
      double const tiles = static_cast<double>(shape_.grid.tiles()) * region.volume;
      teams -= tiles * std::expm1(-points_ * region.points / tiles);
    }
    return teams * shape_.box.size * components.count;
  }

  [[nodiscard]] double in_boxes(ComponentsShape const& components, double term_ns) const {
    double const terms = components.count * std::pow(components.order, problem_.grid.dimensions);
    double const work = points_ * (box_point_ns + terms * term_ns * std::sqrt(words_)) +
                        box_nodes(components) * box_node_ns +
                        static_cast<double>(shape_.grid.tiles()) * box_team_ns;
    return 1e-9 * (launch_ns + (1 + components.count) * lone_batch_ns) + seconds(work);
  }

  [[nodiscard]] double by_rows(ComponentsShape const& components) const {
    if (problem_.gpu) {
      return 1e-9 * launch_ns + seconds(points_ * components.count * problem_.window_nodes({}) *
                                        row_read_term_ns * std::sqrt(words_));
    }
    double const rows = problem_.window_nodes(components) / std::max(problem_.grid.width - 1, 1);
    return 1e-9 * host_launch_ns + seconds(points_ * (host_point_ns + rows * host_row_ns));
  }

  Problem const& problem_;
  Shape const& shape_;
  double points_;
  double words_;  ///< Of 4 bytes, in a value.
  double units_;
};

}  // namespace

double estimate(Problem const& problem, Shape const& shape) {
  StepModel const model(problem, shape);
  if (!problem.moving()) return model.spreading();
  // Points that are read in place keep their order for some steps.
  constexpr double steps_for_a_sort = 4;
  return model.sorting() / (shape.in_place ? steps_for_a_sort : 1) +
         problem.uses * ((model.spreading() + model.interpolation()) / 2 + model.jumps());
}

double sort_seconds(Problem const& problem, Shape const& shape) {
  return StepModel(problem, shape).sorting();
}

double stray_seconds(Problem const& problem, Shape const& shape) {
  return StepModel(problem, shape).strays();
}

}  // namespace berth::detail::spread
