// Takes an index's builds through the launch pipeline: hints, requirements, the tuner, the profile.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <berth/kernels/neighbors/query_sorter.hpp>
#include <berth/kernels/neighbors/report.hpp>
#include <berth/kernels/neighbors/searches/functors.hpp>
#include <berth/kernels/neighbors/structure.hpp>

namespace berth::detail::neighbors {

/// Throws Error if a point could be within the radius by two of its images.
template <class Real>
void check_radius(Periods<Real> const& periods, Real radius) {
  if (periods.largest_radius() == unbounded_reach<Real> || radius <= periods.largest_radius())
    return;
  extend::fail("a radius of ", as_text(radius),
               " is too large for the periodic box: it may be at most half the shortest period, ",
               as_text(periods.largest_radius()));
}

template <class Space, class Real>
class Engine {
 public:
  template <Policy P>
  explicit Engine(P const& policy)
      : policy_(policy),
        use_(checked_use(policy.use())),
        structure_(policy.space(), stated_radius()),
        sorter_(policy.space()) {}

  [[nodiscard]] Space const& space() const { return policy_.space(); }
  [[nodiscard]] Structure<Space, Real> const& structure() const { return structure_; }

  void build(Primitives<Real> const& primitives) { update(primitives, false); }

  void refit(Primitives<Real> const& primitives) {
    if (primitives.size != structure_.size()) {
      extend::fail("the index holds ", structure_.size(), ", but is to be refitted to ",
                   primitives.size, "; rebuild it for another number");
    }
    update(primitives, structure_.is_tree());
  }

  void write_order(std::span<int> order) const {
    check_size("places for the order", order.size(), static_cast<std::size_t>(structure_.size()));
    parallel_for("berth::bvh::order", steps().over(structure_.size()),
                 WriteOrder<Real>{structure_.points(), order.data()});
  }

  void renumber() { structure_.renumber(steps()); }

  /// Unset arrays with a place for each primitive, until the next build.
  Sorting working_arrays() { return structure_.workspace().prepare(structure_.size(), 0); }

  void sort_queries(PointCoordinates<Real> const& queries, std::span<int> order) {
    check_size("places for the order", order.size(), static_cast<std::size_t>(queries.size()));
    queries.check_reachable(space(), "the queries");
    extend::launch_unplanned("berth::sort_queries", space(), [&] {
      sorter_.sort(steps(),
                   {.size = queries.size(), .points = queries, .periods = structure_.periods()},
                   structure_.workspace(), order);
    });
  }

  [[nodiscard]] std::size_t size_bytes() const {
    return structure_.size_bytes() + sorter_.size_bytes();
  }

  [[nodiscard]] SearchReport report() const {
    Choice<Real> const& choice = structure_.choice();
    SearchReport report{.method = choice.method,
                        .reason = choice.reason,
                        .points = structure_.size(),
                        .use = use_,
                        .memory_bytes = static_cast<std::int64_t>(size_bytes()),
                        .launch = plan_};
    if (!structure_.is_tree() && structure_.size() > 0) {
      CellGrid<Real> const& grid = choice.cells.grid;
      report.cell_side = double{grid.side};
      report.slots = {grid.x.slots, grid.y.slots, grid.z.slots};
      report.shares_slots = choice.cells.aliases;
    }
    return report;
  }

 private:
  static_assert(extend::CanLaunchHere<Space>,
                "berth: to build an index on a GPU, compile this file with that GPU's compiler");

  static constexpr std::string_view label = "berth::build_index";

  /// A build, as an operation that runs `work(plan)`.
  struct Build {
    using kernel_type = Primitives<Real>;
    static constexpr extend::OperationTraits traits{.composite = true, .tunes_online = false};

    Engine const& engine;
    Job job;
    int size;
    std::function<void(LaunchPlan const&)> work;  ///< A reference, so that it allocates nothing.

    [[nodiscard]] LaunchPlan plan(LaunchRequest const& request) const {
      LaunchPlan planned =
          extend::plan_part(request, RangePolicy(engine.space(), 0, size), StorePoints<Real>{});
      report_method(job, planned);
      return planned;
    }

    void run(LaunchPlan const& plan) const { work(plan); }
  };

  [[nodiscard]] Steps<Space> steps() const { return {space(), plan_.request}; }

  void update(Primitives<Real> const& primitives, bool keeps_tree) {
    Job const job{use_, primitives.boxes != nullptr, primitives.radii != nullptr};
    auto const work = [&](LaunchPlan const& plan) {
      Steps<Space> const steps{space(), plan.request};
      Sample<Real> const& sample = surveyor_.checked_survey(steps, primitives);
      check_radius(primitives.periods, stated_radius());
      check_radius(primitives.periods, sample.summary.largest_radius);
      plan_ = plan;
      if (keeps_tree && !is_tiny(sample)) {
        structure_.refit(steps, primitives, sample);
      } else {
        structure_.build(steps, primitives, sample, decide(job, primitives, sample));
      }
    };
    Build const build{*this, job, primitives.size, std::cref(work)};
    extend::launch_planned(space(), extend::explain_operation(label, with_status(), build), build);
  }

  [[nodiscard]] Real stated_radius() const {
    return static_cast<Real>(std::min(use_.radius, 4 * double{max_coordinate<Real>}));
  }

  /// The policy, with what to say of a property that asks for a measurement.
  [[nodiscard]] extend::StoredPolicy<Space> with_status() const {
    return extend::with_tuning(policy_, Tuning(), "the index's report tells what was measured");
  }

  Choice<Real> decide(Job const& job, Primitives<Real> const& primitives,
                      Sample<Real> const& sample) {
    std::optional<SearchMethod> const fixed = fixed_method(job, plan_.request);
    // A Recording only poses as a GPU, and the order of a deterministic search must not be timed.
    constexpr bool can_time = !Space::is_gpu || GpuExecutionSpace<Space>;
    if (can_time && !fixed && plan_.request.learning == extend::Learning::all &&
        !plan_.request.deterministic) {
      if (std::string const problem = class_of(job, sample); !problem.empty()) {
        if (problem != measured_class_) {
          measured_ = measure(job, primitives, sample, problem);
          measured_class_ = problem;
        }
        if (measured_) {
          Choice<Real> choice = choose(job, sample, measured_);
          choice.reason = "it was the faster when timed, on points like these";
          return choice;
        }
      }
    }
    return choose(job, sample, fixed);
  }

  /// Times a build and the stated searches around the points themselves, with both methods. Where
  /// that fails, as for lack of memory, it leaves the choice to Auto.
  std::optional<SearchMethod> measure(Job const& job, Primitives<Real> const& primitives,
                                      Sample<Real> const& sample, std::string const& problem) {
    try {
      std::int64_t const results = std::int64_t{primitives.size} * job.use.nearest;
      Buffer<int, Space> indices(space(), std::max<std::int64_t>(results, primitives.size),
                                 Uninitialized{});
      Buffer<Real, Space> distances(space(), results, Uninitialized{});
      auto const work = [&](LaunchPlan const& plan) {
        Steps<Space> const steps{space(), plan.request};
        structure_.build(steps, primitives, sample,
                         choose(job, sample, fixed_method(job, plan.request)));
        search_once(steps, job, indices.span(), distances.span());
      };
      Tuning const tuning = extend::tune_operation(
          label, policy_, Build{*this, job, primitives.size, std::cref(work)},
          {.candidates = {search_methods}}, problem);
      LaunchRequest chosen;
      tuning.apply(chosen);
      return choose(job, sample, fixed_method(job, chosen)).method;
    } catch (Error const&) {
      return std::nullopt;
    }
  }

  /// Periods are left out, since they cost both methods about the same.
  void search_once(Steps<Space> const& steps, Job const& job, std::span<int> indices,
                   std::span<Real> distances) const {
    using Index = Contents<Real, IndexKind::tree_or_cells>;
    Index const index = structure_.template contents<IndexKind::tree_or_cells>();
    QueryPoints<Real> const own(index.points, index.size);
    auto const count = [&]<class Radii>(Radii const& radii) {
      parallel_for("berth::bvh::trial", steps.over(index.size),
                   CountWithin<Neighborhoods<Index, Radii>>{{index, own, radii}, indices.data()});
    };
    if (job.radii) {
      count(SymmetricRadii<Real>{structure_.radii(), {}});
    } else if (job.use.radius > 0) {
      count(one_radius(stated_radius()));
    }
    if (job.use.nearest == 0) return;
    parallel_for("berth::bvh::trial", steps.over(index.size),
                 FindNearest<Index>{index, own, job.use.nearest, indices.data(), distances.data()});
  }

  extend::StoredPolicy<Space> policy_;
  SearchUse use_;
  LaunchPlan plan_;
  std::string measured_class_;
  std::optional<SearchMethod> measured_;
  Surveyor<Space, Real> surveyor_;
  Structure<Space, Real> structure_;
  QuerySorter<Space, Real> sorter_;
};

}  // namespace berth::detail::neighbors
