// Plans and launches the kernels of one kind of spreading.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <berth/extend.hpp>
#include <berth/kernels/spread/calibrate.hpp>
#include <berth/kernels/spread/gather.hpp>
#include <berth/kernels/spread/host.hpp>
#include <berth/kernels/spread/points.hpp>
#include <berth/kernels/spread/report.hpp>
#include <berth/kernels/spread/rows.hpp>
#include <berth/kernels/spread/slide.hpp>

namespace berth::detail::spread {

template <class Value>
struct Clear {
  Value* cells;

  BERTH_FUNCTION void operator()(std::int64_t i) const { cells[i] = {}; }
};

template <class Space, class K>
class Engine {
  using Real = typename K::Real;
  using Value = typename K::Value;
  using Window = typename K::Window;
  using Axes = PerAxis<Real const*>;
  using Learning = extend::Learning;

 public:
  template <Policy P>
  Engine(P const& policy, Window const& window)
      : space_(policy.space()),
        window_(window),
        policy_(policy),
        store_(space_),
        extras_(space_, 0) {
    problem_ =
        Problem{.grid = lay_out(policy.axes().data(), K::dimensions, checked_width(window.width())),
                .real_bytes = sizeof(Real),
                .parts = K::parts,
                .gpu = Space::is_gpu,
                .max_scratch = space_.max_scratch()};
    if constexpr (Space::is_gpu) {
      problem_.device = space_.facts();
    } else {
      problem_.threads = space_.concurrency();
    }
    Decision const usual = decide(problem_, tuned_policy());
    adopt(problem_, usual, usual.launch.request);
  }

  [[nodiscard]] Space const& space() const { return space_; }
  [[nodiscard]] std::int64_t nodes() const { return problem_.grid.nodes(); }
  [[nodiscard]] int points() const { return problem_.points; }
  [[nodiscard]] bool has_points() const { return has_points_; }

  void set_points(int size, Axes const& axes) {
    extend::launch_unplanned("berth::set_points", space_, [&] {
      Problem const problem = survey(size, axes);
      Decision const usual = decide(problem, policy_);
      Learning const learning = usual.launch.request.learning;
      if (learning != Learning::none && size > 0 && class_of(problem) != calibrated_) {
        calibrate_alone(problem, axes, usual);
      }
      settle(problem, axes, usual);
    });
  }

  Tuning tune(std::string_view label, int size, Axes const& axes, Value const* strengths,
              Value* grid, TuneOptions const& options) {
    extend::launch_unplanned("berth::spread::tune", space_, [&] {
      Problem const problem = survey(size, axes);
      Decision const usual = decide(problem, policy_);
      calibrate(label, {{*this, problem}, axes, usual, strengths, grid}, Learning::all, options);
      settle(problem, axes, usual);
    });
    return tuning_;
  }

  void spread(Value const* strengths, Value* grids, std::int64_t vectors) const {
    extend::launch_planned(space_, spreading_plan_, Spread{{}, *this, strengths, grids, vectors});
  }

  void interpolate(Value const* grids, Value* values, std::int64_t vectors) const {
    extend::launch_planned(space_, interpolation_plan_,
                           Interpolation{{}, *this, grids, values, vectors});
  }

  [[nodiscard]] SpreadReport report() const {
    SpreadReport report =
        make_report(problem_, choice_, spreading_plan_,
                    static_cast<std::int64_t>(store_.size_bytes() + extras_.size_bytes()));
    LaunchRequest tuned;
    tuning_.apply(tuned);
    if (tuned.spread.method && tuned.spread.method == spreading_plan_.request.spread.method) {
      report.reason = "it was the fastest when timed";
    }
    return report;
  }

 private:
  static constexpr std::string_view spread_label = "berth::spread";
  static constexpr std::string_view interpolate_label = "berth::interpolate";

  // The operations. They are planned when the points are set, since the method decides the points'
  // order, and run any number of times after that.

  struct Step {
    using kernel_type = K;
    static constexpr extend::OperationTraits traits{.composite = true, .tunes_online = false};
  };

  /// Plans the spreading of a set of points.
  struct MethodChoice : Step {
    MethodChoice(Engine& its_engine, Problem const& its_problem)
        : engine(its_engine), problem(its_problem) {}

    [[nodiscard]] LaunchPlan plan(LaunchRequest const& request) const {
      choice = choose(problem, request);
      LaunchPlan planned = engine.plan_spreading(choice.shape, problem.points, {}, request);
      report_choice(choice, planned);
      chosen_for = planned.request;
      return planned;
    }

    /// The last request that the pipeline tried need not be the one that it kept.
    [[nodiscard]] Choice choice_of(LaunchRequest const& kept) const {
      return kept == chosen_for ? choice : choose(problem, kept);
    }

    Engine& engine;
    Problem const& problem;
    mutable Choice choice{};
    mutable LaunchRequest chosen_for{};
  };

  /// The same, to be explained and never run.
  struct ChoiceAlone : MethodChoice {
    using MethodChoice::MethodChoice;
    void run(LaunchPlan const& /*plan*/) const {}
  };

  /// The same, as the tuner drives it.
  struct Calibration : MethodChoice {
    Axes const& axes;
    Decision const& usual;
    Value const* strengths;
    Value* grid;

    void settle(LaunchRequest& request) const {
      Shape const shape = this->choice_of(request).shape;
      shape.method.apply(request);
      auto const& sides = shape.grid.axes;
      TileShape(sides[0].tile, sides[1].tile, sides[2].tile).apply(request);
      request.spread.subproblem_size = shape.chunk;
      request.items = this->problem.points;
    }

    void prepare(LaunchPlan const& plan) const {
      this->engine.arrange(this->problem, axes, {this->choice_of(plan.request), plan}, usual);
    }

    void run(LaunchPlan const& plan) const {
      Spread{{}, this->engine, strengths, grid, 1}.run(plan);
    }
  };

  struct Spread : Step {
    Engine const& engine;
    Value const* strengths;
    Value* grids;
    std::int64_t vectors;

    void run(LaunchPlan const& plan) const {
      Shape const& shape = engine.choice_.shape;
      Bins const& bins = engine.store_.bins();
      if (shape.method != SpreadMethod::BlockGather) {
        parallel_for("berth::spread::clear", engine.over(vectors * engine.nodes()),
                     Clear<Value>{grids});
      }
      auto const policy =
          prefer(engine.teams(shape, engine.points(), bins), extend::SameSettings(plan.request));
      for (std::int64_t i = 0; i < vectors; ++i) {
        Value* const grid = grids + i * engine.nodes();
        engine.with_spreader(shape, strengths + i * engine.points(), grid, [&](auto const& kernel) {
          parallel_for(spread_label, policy, kernel);
        });
        if (bins.extras == 0) continue;
        parallel_for("berth::spread::add_extras",
                     engine.over(std::int64_t{bins.extras} * shape.grid.tile_cells()),
                     AddExtras<Value>{shape.grid, bins, engine.extras_.data(), grid});
      }
    }
  };

  struct Interpolation : Step {
    Engine const& engine;
    Value const* grids = nullptr;
    Value* values = nullptr;
    std::int64_t vectors = 0;

    [[nodiscard]] LaunchPlan plan(LaunchRequest const& request) const {
      Shape const shape = interpolation_shape(engine.problem_, engine.choice_.shape, request);
      return extend::plan_part(with_schedule(request), engine.teams(shape, engine.points(), {}),
                               engine.interpolator(nullptr, nullptr));
    }

    void run(LaunchPlan const& plan) const {
      auto const policy = prefer(engine.teams(engine.interpolation_, engine.points(), {}),
                                 extend::SameSettings(plan.request));
      for (std::int64_t i = 0; i < vectors; ++i) {
        parallel_for(interpolate_label, policy,
                     engine.interpolator(grids + i * engine.nodes(), values + i * engine.points()));
      }
    }
  };

  [[nodiscard]] Problem survey(int size, Axes const& axes) {
    Problem problem = problem_;
    problem.points = size;
    store_.survey(problem, axes, threads());
    return problem;
  }

  void arrange(Problem const& problem, Axes const& axes, Decision const& decision,
               Decision const& usual) {
    has_points_ = false;
    adopt(problem, decision, usual.launch.request);
    store_.sort(choice_.shape, problem.points, axes, threads());
    buffers::reserve(extras_, std::int64_t{store_.bins().extras} * choice_.shape.grid.tile_cells());
    if (store_.bins().extras > 0) count_extra_teams();
    prepare();
    space_.fence();
  }

  void settle(Problem const& problem, Axes const& axes, Decision const& usual) {
    bool const untuned = usual.launch.request.learning == Learning::none && calibrated_.empty();
    arrange(problem, axes, untuned ? usual : decide(problem, tuned_policy()), usual);
    has_points_ = true;
  }

  [[nodiscard]] extend::StoredPolicy<Space> tuned_policy() const {
    return extend::with_tuning(policy_, tuning_, tuning_status_);
  }

  /// Without candidates in `options`, it takes the usual ones.
  void calibrate(std::string_view label, Calibration const& calibration, Learning learning,
                 TuneOptions options) {
    if (!options.parameters.empty()) {
      extend::fail("a spreading plan has no parameters of the user's to tune");
    }
    Problem const& problem = calibration.problem;
    if (options.candidates.empty()) {
      options.candidates = usual_candidates(problem, calibration.usual, learning);
    }
    tuning_ = extend::tune_operation(
        label, policy_, calibration, options,
        class_of(problem) + (learning == Learning::all ? "" : ", occupancy alone"));
    tuning_status_ = tuning_.report().from_cache ? "its settings come from the tuning cache"
                                                 : "it timed the candidates on points like these";
    calibrated_ = class_of(problem);
  }

  /// With strengths and a grid of its own. Where that fails, as for lack of memory, Auto decides.
  void calibrate_alone(Problem const& problem, Axes const& axes, Decision const& usual) {
    tuning_ = Tuning();
    tuning_status_ = "nothing could be timed, so Auto chose";
    calibrated_ = class_of(problem);
    if constexpr (Space::is_gpu && !GpuExecutionSpace<Space>) return;  // It only poses as a GPU.
    try {
      Buffer<Value, Space> const strengths(space_, problem.points);
      Buffer<Value, Space> grid(space_, nodes());
      calibrate(spread_label, {{*this, problem}, axes, usual, strengths.data(), grid.data()},
                usual.launch.request.learning, {});
    } catch (Error const&) {  // NOLINT(bugprone-empty-catch): the plan's report tells
    }
  }

  /// Throws Error for a requirement that cannot be met.
  [[nodiscard]] Decision decide(Problem const& problem, extend::StoredPolicy<Space> const& policy) {
    ChoiceAlone const operation(*this, problem);
    LaunchPlan const plan = extend::explain_operation(spread_label, policy, operation);
    return {operation.choice_of(plan.request), plan};
  }

  /// On the host, teams differ in their work, so a free thread takes the next.
  static LaunchRequest with_schedule(LaunchRequest request) {
    if (!Space::is_gpu && request.schedule == ScheduleKind::unspecified) {
      Schedule(Dynamic(1)).apply(request);
    }
    return request;
  }

  [[nodiscard]] LaunchPlan plan_spreading(Shape const& shape, int points, Bins const& bins,
                                          LaunchRequest const& request) const {
    LaunchPlan plan;
    with_spreader(shape, nullptr, nullptr, [&](auto const& kernel) {
      plan = extend::plan_part(with_schedule(request), teams(shape, points, bins), kernel);
    });
    return plan;
  }

  /// The teams that share crowded tiles are known only once the points are sorted.
  void count_extra_teams() {
    LaunchPlan const exact =
        plan_spreading(choice_.shape, points(), store_.bins(), spreading_plan_.request);
    spreading_plan_.request.items = exact.request.items;
    spreading_plan_.grid_size = exact.grid_size;
    spreading_plan_.limit = exact.limit;
  }

  /// Interpolation takes no tuning, which was timed on spreading alone. The policy's requirements
  /// are about spreading too, so where it cannot meet them it takes the `untuned` settings of that.
  void plan_interpolation(LaunchRequest const& untuned) {
    Interpolation const operation{{}, *this};
    try {
      interpolation_plan_ = extend::explain_operation(interpolate_label, policy_, operation);
    } catch (Error const&) {
      interpolation_plan_ = operation.plan(untuned);
      interpolation_plan_.label = interpolate_label;
    }
    for (Outcome const& outcome : std::exchange(interpolation_plan_.outcomes, {})) {
      if (!outcome.rule.empty()) interpolation_plan_.outcomes.push_back(outcome);
    }
    interpolation_ = interpolation_shape(problem_, choice_.shape, interpolation_plan_.request);
  }

  void adopt(Problem const& problem, Decision const& decision, LaunchRequest const& untuned) {
    problem_ = problem;
    choice_ = decision.choice;
    spreading_plan_ = decision.launch;
    plan_interpolation(untuned);
  }

  /// Does now what the first launches would: load a kernel, or give each thread its scratch memory.
  void prepare() const {
    if constexpr (Space::is_gpu) {
      static_cast<void>(extend::plan_part({}, over(0), Clear<Value>{}));
      static_cast<void>(extend::plan_part({}, over(0), AddExtras<Value>{}));
    } else {
      parallel_for("berth::spread::prepare",
                   prefer(TeamPolicy(space_, space_.concurrency(), 1), threads())
                       .set_scratch_size(0, PerTeam(choice_.shape.scratch)),
                   [](TeamMember const& /*member*/) {});
    }
  }

  [[nodiscard]] ThreadCount threads() const {
    int const count = spreading_plan_.request.thread_count;
    return count > 0 ? ThreadCount(count) : ThreadCount();
  }

  [[nodiscard]] auto over(std::int64_t size) const {
    return prefer(RangePolicy(space_, std::int64_t{0}, size), threads());
  }

  [[nodiscard]] TeamPolicy<Space> teams(Shape const& shape, int points, Bins const& bins) const {
    std::int64_t const league = shape.method == SpreadMethod::BlockGather
                                    ? shape.grid.tiles() + bins.extras
                                    : extend::divide_up(points, shape.chunk);
    return TeamPolicy(space_, league, shape.team_size).set_scratch_size(0, PerTeam(shape.scratch));
  }

  [[nodiscard]] HostJob<Real> on_host(Shape const& shape, Value const* in, Value* out,
                                      bool interpolates) const {
    Weigher<Real> weigher = nullptr;
    if constexpr (!std::same_as<Window, PolynomialWindow<Real>>)
      weigher = &weigh_lanes<Window, Real>;
    return {shape,
            store_.list(),
            reinterpret_cast<Real const*>(in),
            reinterpret_cast<Real*>(out),
            K::parts,
            interpolates,
            &window_,
            weigher,
            store_.bins(),
            reinterpret_cast<Real*>(extras_.data())};
  }

  [[nodiscard]] auto interpolator(Value const* grid, Value* values) const {
    if constexpr (Space::is_gpu) {
      return Interpolate<K>{{{interpolation_, store_.list(), grid, values, window_}}};
    } else {
      return on_host(interpolation_, grid, values, true);
    }
  }

  /// Calls `use` with the functor that spreads in this shape.
  template <class Use>
  void with_spreader(Shape const& shape, Value const* strengths, Value* grid,
                     Use const& use) const {
    if constexpr (Space::is_gpu) {
      Job<K> const job{shape, store_.list(), strengths, grid, window_};
      if (shape.method == SpreadMethod::OutputDriven) {
        with_slide<0>(job, use);
      } else if (shape.method == SpreadMethod::BlockGather) {
        use(Gather<K>{job, store_.bins(), extras_.data()});
      } else if (shape.method == SpreadMethod::Subproblem) {
        use(ScatterByTiles<K>{{job}});
      } else {
        use(Scatter<K>{{job}});
      }
    } else {
      use(on_host(shape, strengths, grid, false));
    }
  }

  template <std::size_t Index, class Use>
  static void with_slide(Job<K> const& job, Use const& use) {
    constexpr auto depths = slide_depths(sizeof(Real));
    constexpr int depth = K::dimensions == 1 ? 1 : depths[Index];
    if (job.shape.depth == depth) {
      use(Slide<K, depth>{job});
    } else if constexpr (Index + 1 < depths.size()) {
      with_slide<Index + 1>(job, use);
    }
  }

  Space space_;
  Window window_;
  extend::StoredPolicy<Space> policy_;
  Problem problem_;
  Tuning tuning_;
  std::string_view tuning_status_ = "it will time the candidates once there are points";
  std::string calibrated_;  ///< The class of the problem that `tuning_` is for.
  LaunchPlan spreading_plan_;
  LaunchPlan interpolation_plan_;
  Choice choice_;
  Shape interpolation_;
  PointStore<Space, Real> store_;
  mutable Buffer<Value, Space> extras_;
  bool has_points_ = false;
};

}  // namespace berth::detail::spread
