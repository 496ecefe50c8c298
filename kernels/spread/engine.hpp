// Plans and launches the kernels of one kind of spreading.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <berth/extend.hpp>
#include <berth/kernels/spread/calibrate.hpp>
#include <berth/kernels/spread/clear.hpp>
#include <berth/kernels/spread/dispatch.hpp>
#include <berth/kernels/spread/points.hpp>
#include <berth/kernels/spread/report.hpp>
#include <berth/kernels/spread/resorting.hpp>

namespace berth::detail::spread {

/// A `Source` is where coordinates are read; see coordinates.hpp. A `Reading` is the Source that
/// the kernels get: that of moving points, or FixedPoints.
template <class Space, class K>
class Engine {
  using Real = typename K::Real;
  using Value = typename K::Value;
  using Window = typename K::Window;
  using Learning = extend::Learning;

 public:
  template <int Components>
  using ArrayTransfer = Transfer<Value, ValueColumns<Value, Components>>;

  template <Policy P>
  Engine(P const& policy, Window const& window)
      : space_(policy.space()),
        window_(window),
        table_(table_of<Real>(window, K::dimensions)),
        table_on_space_(space_, Space::is_gpu ? table_.windows.size() : 0, Uninitialized{}),
        policy_(policy),
        store_(space_),
        extras_(space_, 0) {
    if (table_on_space_.size() > 0) table_on_space_.copy_from(table_.windows);
    problem_ =
        Problem{.grid = lay_out(policy.axes().data(), K::dimensions, table_.width, table_.lowered),
                .real_bytes = sizeof(Real),
                .parts = K::parts,
                .gpu = Space::is_gpu,
                .max_scratch = space_.max_scratch()};
    if constexpr (Space::is_gpu) {
      problem_.device = space_.facts();
    } else {
      problem_.threads = space_.concurrency();
    }
    Problem const problem = problem_for<FixedPoints>(0, 0);
    Decision const usual = decide(problem, FixedPoints{}, tuned_policy());
    adopt(problem, usual);
    plan_interpolation(FixedPoints{}, usual.launch.request);
  }

  [[nodiscard]] Space const& space() const { return space_; }
  [[nodiscard]] GridLayout const& grid() const { return problem_.grid; }
  [[nodiscard]] int points() const { return problem_.points; }
  [[nodiscard]] bool has_points() const { return has_points_; }
  [[nodiscard]] bool moving() const { return problem_.moving(); }
  /// How many times the plan has been given points.
  [[nodiscard]] std::int64_t generation() const { return generation_; }
  [[nodiscard]] int const* order() const {
    return has_points_ && choice_.shape.method != SpreadMethod::Atomic ? store_.list().order
                                                                       : nullptr;
  }

  template <class Source>
  void set_points(Source const& source) {
    extend::launch_unplanned("berth::set_points", space_, [&] {
      Problem const problem = survey<FixedPoints>(source, 0);
      Decision const usual = decide(problem, FixedPoints{}, policy_);
      Learning const learning = usual.launch.request.learning;
      if (learning != Learning::none && source.size > 0 && class_of(problem) != calibrated_) {
        calibrate_alone(problem, source, usual);
      }
      settle(problem, source, usual);
    });
  }

  /// Timing a spread alone would favour the methods that sort at every step, so Auto chooses.
  template <class Source>
  void move_points(Source const& source, int uses) {
    extend::launch_unplanned("berth::move_points", space_, [&] {
      if (keeps_order(source, uses)) return;
      Problem const problem = survey<Source>(source, uses);
      Decision const decision = decide(
          problem, source,
          extend::with_tuning(policy_, Tuning(), "moving points are not timed, so Auto chose"));
      arrange(problem, source, source, decision, decision);
      has_points_ = true;
    });
  }

  template <class Source>
  Tuning tune(std::string_view label, Source const& source,
              ArrayTransfer<K::Counts::spread> const& transfer, TuneOptions const& options) {
    extend::launch_unplanned("berth::spread::tune", space_, [&] {
      Problem const problem = survey<FixedPoints>(source, 0);
      Decision const usual = decide(problem, FixedPoints{}, policy_);
      calibrate(label, Calibration<Source>{{*this, problem, {}}, source, usual, transfer},
                Learning::all, options);
      settle(problem, source, usual);
    });
    return tuning_;
  }

  /// With several `batches`, the values and the grids of each follow those of the one before.
  template <class Reading, class Values>
  void spread(Reading const& reading, Transfer<Value, Values> const& transfer, std::int64_t batches,
              bool adds) const {
    extend::launch_planned(space_, spreading_plan_,
                           Spread<Reading, Values>{{}, *this, reading, transfer, batches, adds});
  }

  template <class Reading, class Values>
  void interpolate(Reading const& reading, Transfer<Value, Values> const& transfer,
                   std::int64_t batches) const {
    extend::launch_planned(space_, interpolation_plan_,
                           Interpolation<Reading, Values>{{}, *this, reading, transfer, batches});
  }

  [[nodiscard]] SpreadReport report() const {
    SpreadReport report =
        make_report(problem_, choice_, spreading_plan_,
                    static_cast<std::int64_t>(store_.size_bytes() + extras_.size_bytes() +
                                              table_on_space_.size_bytes()));
    report.sorts = store_.sorts();
    report.strays = resorting_.strays();
    LaunchRequest tuned;
    if (!moving()) tuning_.apply(tuned);
    if (tuned.spread.method && tuned.spread.method == spreading_plan_.request.spread.method) {
      report.reason = "it was the fastest when timed";
    }
    return report;
  }

 private:
  static constexpr std::string_view spread_label = "berth::spread";
  static constexpr std::string_view interpolate_label = "berth::interpolate";
  static constexpr bool has_colours = Space::is_gpu && K::dimensions > 1;

  // The operations. They are planned when the points are set, since the method decides the points'
  // order, and run any number of times after that. The user's functors are not known by then, so
  // the plans are made for kernels that take arrays.

  struct Step {
    using kernel_type = K;
    static constexpr extend::OperationTraits traits{.composite = true, .tunes_online = false};
  };

  /// Plans the spreading of a set of points.
  template <class Reading>
  struct MethodChoice : Step {
    MethodChoice(Engine& its_engine, Problem const& its_problem, Reading const& its_reading)
        : engine(its_engine), problem(its_problem), reading(its_reading) {}

    [[nodiscard]] LaunchPlan plan(LaunchRequest const& request) const {
      choice = choose(problem, request);
      LaunchPlan planned = engine.plan_spreading(
          reading, choice.shape, league_of(choice.shape, problem.points, 0), request);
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
    Reading reading;
    mutable Choice choice{};
    mutable LaunchRequest chosen_for{};
  };

  /// The same, to be explained and never run.
  template <class Reading>
  struct ChoiceAlone : MethodChoice<Reading> {
    using MethodChoice<Reading>::MethodChoice;
    void run(LaunchPlan const& /*plan*/) const {}
  };

  template <class Reading, class Values>
  struct Spread : Step {
    Engine const& engine;
    Reading const& reading;
    Transfer<Value, Values> const& transfer;
    std::int64_t batches;
    bool adds;

    void run(LaunchPlan const& plan) const {
      Shape const& shape = engine.choice_.shape;
      if (!adds && !shape.gathers()) {
        clear<Real, Value>(shape.grid, transfer.grids.items, batches,
                           [&](std::int64_t size) { return engine.over(size); });
      }
      for (std::int64_t batch = 0; batch < batches; ++batch) {
        Transfer<Value, Values> const each = engine.batch_of(transfer, batch);
        if (shape.coloured) {
          SegmentList<Space> const& list = engine.store_.segments();
          for (auto const [first, size] : list.rounds()) {
            launch(plan, each, size, list.data() + first);
          }
        } else {
          launch(plan, each, league_of(shape, engine.points(), engine.store_.bins().extras),
                 nullptr);
        }
      }
    }

    /// Spreads each component with so many teams, and adds what those stored apart from the grid.
    void launch(LaunchPlan const& plan, Transfer<Value, Values> const& each, std::int64_t league,
                Segment const* segments) const {
      Shape const& shape = engine.choice_.shape;
      Bins const& bins = engine.store_.bins();
      Value const* const extras = engine.extras_.data();
      auto const policy = prefer(engine.teams(shape, league), extend::SameSettings(plan.request));
      engine.dispatch(reading, plan, segments)
          .spreaders(shape, each, adds, [&](auto const& kernel, int c) {
            parallel_for(spread_label, policy, kernel);
            if (shape.gathers() && bins.extras > 0) {
              parallel_for("berth::spread::add_extras",
                           engine.over(std::int64_t{bins.extras} * shape.grid.tile_cells()),
                           AddExtras<Value>{shape.grid, bins, extras, each.grids[c]});
            }
            if constexpr (has_colours) {
              if (!shape.coloured) return;
              parallel_for("berth::spread::add_carries", engine.over(league * carry_cells(shape)),
                           AddCarries<Value>::of(shape, segments, static_cast<int>(league), extras,
                                                 each.grids[c]));
            }
          });
    }
  };

  /// The choice of a method, as the tuner drives it.
  template <class Source>
  struct Calibration : MethodChoice<FixedPoints> {
    Source const& source;
    Decision const& usual;
    ArrayTransfer<K::Counts::spread> transfer;

    void settle(LaunchRequest& request) const {
      Shape const shape = this->choice_of(request).shape;
      shape.method.apply(request);
      auto const& sides = shape.grid.axes;
      TileShape(sides[0].tile, sides[1].tile, sides[2].tile).apply(request);
      request.spread.subproblem_size = shape.chunk;
      request.items = this->problem.points;
    }

    void prepare(LaunchPlan const& plan) const {
      this->engine.arrange(this->problem, source, this->reading,
                           {this->choice_of(plan.request), plan}, usual);
    }

    void run(LaunchPlan const& plan) const {
      using Columns = ValueColumns<Value, K::Counts::spread>;
      Spread<FixedPoints, Columns>{{}, this->engine, this->reading, transfer, 1, false}.run(plan);
    }
  };

  template <class Reading, class Values>
  struct Interpolation : Step {
    Engine const& engine;
    Reading const& reading;
    Transfer<Value, Values> const& transfer;
    std::int64_t batches;

    [[nodiscard]] LaunchPlan plan(LaunchRequest const& request) const {
      Shape const shape =
          interpolation_shape(engine.problem_, engine.choice_.shape, request, Values::outputs);
      LaunchPlan planned;
      engine.dispatch(reading, planned).interpolator(shape, transfer, [&](auto const& kernel) {
        planned =
            extend::plan_part(with_schedule(request),
                              engine.teams(shape, league_of(shape, engine.points(), 0)), kernel);
      });
      return planned;
    }

    void run(LaunchPlan const& plan) const {
      Shape const& shape =
          Values::outputs > Values::components ? engine.gradient_ : engine.interpolation_;
      std::int64_t const league = league_of(shape, engine.points(), engine.store_.bins().extras);
      auto const policy = prefer(engine.teams(shape, league), extend::SameSettings(plan.request));
      for (std::int64_t batch = 0; batch < batches; ++batch) {
        engine.dispatch(reading, plan)
            .interpolator(shape, engine.batch_of(transfer, batch), [&](auto const& kernel) {
              parallel_for(interpolate_label, policy, kernel);
            });
      }
    }
  };

  template <class Reading>
  [[nodiscard]] Dispatch<Space, K, Reading> dispatch(Reading const& reading, LaunchPlan const& plan,
                                                     Segment const* segments = nullptr) const {
    return {reading, store_.list(),          store_.bins(),  window_,
            table_,  table_on_space_.data(), extras_.data(), has_one_thread(plan.request),
            segments};
  }

  /// The space's threads may have changed since the launch was planned.
  [[nodiscard]] bool has_one_thread([[maybe_unused]] LaunchRequest const& request) const {
    if constexpr (Space::is_gpu) {
      return false;
    } else {
      return request.thread_count == 1 || space_.concurrency() == 1;
    }
  }

  template <class Values>
  [[nodiscard]] Transfer<Value, Values> batch_of(Transfer<Value, Values> transfer,
                                                 [[maybe_unused]] std::int64_t batch) const {
    if constexpr (requires { transfer.values.firsts; }) {
      for (int c = 0; c < Values::components; ++c) {
        transfer.values.firsts[c] += batch * Values::components * points();
        transfer.grids[c].nodes += batch * Values::components * grid().nodes();
      }
    }
    return transfer;
  }

  template <class Reading>
  [[nodiscard]] Problem problem_for(int size, int uses) const {
    Problem problem = problem_;
    problem.points = size;
    problem.uses = uses;
    if constexpr (K::polynomial) {
      problem.spread =
          components_shape(table_, table_.spread, K::dimensions, has_box_kernels<K, Reading>);
      problem.interpolated =
          components_shape(table_, table_.interpolated, K::dimensions, has_box_kernels<K, Reading>);
    }
    return problem;
  }

  template <class Reading, class Source>
  [[nodiscard]] Problem survey(Source const& source, int uses) {
    Problem problem = problem_for<Reading>(source.size, uses);
    store_.survey(problem, source, threads());
    return problem;
  }

  /// If so, the plan has taken the moving points.
  template <class Source>
  bool keeps_order(Source const& source, int uses) {
    Shape const& shape = choice_.shape;
    if (!has_points_ || !shape.in_place || source.size != points()) return false;
    double const strays = store_.count_strays(shape, source, threads());
    if (!resorting_.keeps_order(problem_, shape, uses, strays)) return false;
    problem_.uses = uses;
    ++generation_;
    return true;
  }

  template <class Source, class Reading>
  void arrange(Problem const& problem, Source const& source, Reading const& reading,
               Decision const& decision, Decision const& usual) {
    has_points_ = false;
    ++generation_;
    resorting_ = {};
    adopt(problem, decision);
    Shape const& shape = choice_.shape;
    if (!shape.in_place) {
      store_.copy(problem, shape, source, threads());
    } else if constexpr (!std::same_as<Reading, FixedPoints>) {
      store_.order(shape, source, threads());
    }
    plan_interpolation(reading, usual.launch.request);  // While a GPU sorts.
    if (shape.coloured) {
      std::int64_t const league = store_.segments().largest_round();
      buffers::reserve(extras_, league * carry_cells(shape));
      count_teams(reading, league);
    } else {
      int const extras = store_.bins().extras;
      buffers::reserve(extras_, shape.boxed ? 0 : std::int64_t{extras} * shape.grid.tile_cells());
      if (extras > 0) count_teams(reading, league_of(shape, points(), extras));
    }
    prepare();
    if (!problem.moving()) space_.fence();
  }

  template <class Source>
  void settle(Problem const& problem, Source const& source, Decision const& usual) {
    bool const untuned = usual.launch.request.learning == Learning::none && calibrated_.empty();
    arrange(problem, source, FixedPoints{},
            untuned ? usual : decide(problem, FixedPoints{}, tuned_policy()), usual);
    has_points_ = true;
  }

  [[nodiscard]] extend::StoredPolicy<Space> tuned_policy() const {
    return extend::with_tuning(policy_, tuning_, tuning_status_);
  }

  /// Without candidates in `options`, it takes the usual ones.
  template <class Source>
  void calibrate(std::string_view label, Calibration<Source> const& calibration, Learning learning,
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

  /// With strengths and grids of its own. Where that fails, as for lack of memory, Auto decides.
  template <class Source>
  void calibrate_alone(Problem const& problem, Source const& source, Decision const& usual) {
    tuning_ = Tuning();
    tuning_status_ = "nothing could be timed, so Auto chose";
    calibrated_ = class_of(problem);
    if constexpr (Space::is_gpu && !GpuExecutionSpace<Space>) return;  // It only poses as a GPU.
    try {
      constexpr int count = K::Counts::spread;
      Buffer<Value, Space> strengths(space_, std::int64_t{count} * problem.points);
      Buffer<Value, Space> grids(space_, count * grid().nodes());
      ArrayTransfer<count> const transfer{
          consecutive_columns<count>(strengths.data(), problem.points),
          consecutive_grids<count>(grids.data(), grid())};
      calibrate(spread_label, Calibration<Source>{{*this, problem, {}}, source, usual, transfer},
                usual.launch.request.learning, {});
    } catch (Error const&) {  // NOLINT(bugprone-empty-catch): the plan's report tells
    }
  }

  /// Throws Error for a requirement that cannot be met.
  template <class Reading>
  [[nodiscard]] Decision decide(Problem const& problem, Reading const& reading,
                                extend::StoredPolicy<Space> const& policy) {
    ChoiceAlone<Reading> const operation(*this, problem, reading);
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

  template <class Reading>
  [[nodiscard]] LaunchPlan plan_spreading(Reading const& reading, Shape const& shape,
                                          std::int64_t league, LaunchRequest const& request) const {
    LaunchPlan plan;
    dispatch(reading, plan)
        .spreaders(shape, ArrayTransfer<K::Counts::spread>{}, false,
                   [&](auto const& kernel, int c) {
                     if (c > 0) return;
                     plan = extend::plan_part(with_schedule(request), teams(shape, league), kernel);
                   });
    return plan;
  }

  /// The teams that share crowded tiles are known only once the points are sorted.
  template <class Reading>
  void count_teams(Reading const& reading, std::int64_t league) {
    LaunchPlan const exact =
        plan_spreading(reading, choice_.shape, league, spreading_plan_.request);
    spreading_plan_.request.items = exact.request.items;
    spreading_plan_.grid_size = exact.grid_size;
    spreading_plan_.limit = exact.limit;
  }

  /// Interpolation takes no tuning, which was timed on spreading alone. The policy's requirements
  /// are about spreading too, so where it cannot meet them it takes the `untuned` settings of that.
  template <class Reading>
  void plan_interpolation(Reading const& reading, LaunchRequest const& untuned) {
    ArrayTransfer<K::Counts::interpolated> const none{};
    Interpolation<Reading, decltype(none.values)> const operation{{}, *this, reading, none, 0};
    try {
      interpolation_plan_ = extend::explain_operation(interpolate_label, policy_, operation);
    } catch (Error const&) {
      interpolation_plan_ = operation.plan(untuned);
      interpolation_plan_.label = interpolate_label;
    }
    for (Outcome const& outcome : std::exchange(interpolation_plan_.outcomes, {})) {
      if (!outcome.rule.empty()) interpolation_plan_.outcomes.push_back(outcome);
    }
    auto const shape_for = [&](int outputs) {
      return interpolation_shape(problem_, choice_.shape, interpolation_plan_.request, outputs);
    };
    interpolation_ = shape_for(K::Counts::interpolated);
    gradient_ = shape_for(K::Counts::interpolated * (1 + K::dimensions));
  }

  void adopt(Problem const& problem, Decision const& decision) {
    problem_ = problem;
    choice_ = decision.choice;
    spreading_plan_ = decision.launch;
  }

  /// Does now what the first launches would: load a kernel, or give each thread its scratch memory.
  void prepare() const {
    if constexpr (Space::is_gpu) {
      static_cast<void>(extend::plan_part({}, over(0), Clear<Value>{}));
      static_cast<void>(extend::plan_part({}, over(0), Clear<WideCell<Real>>{}));
      static_cast<void>(extend::plan_part({}, over(0), ClearStrided<Value>{}));
      static_cast<void>(extend::plan_part({}, over(0), AddExtras<Value>{}));
      if constexpr (has_colours) {
        if (choice_.shape.coloured)
          static_cast<void>(extend::plan_part({}, over(0), AddCarries<Value>{}));
      }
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

  [[nodiscard]] static std::int64_t league_of(Shape const& shape, int points, int extras) {
    return shape.by_pieces() ? shape.grid.tiles() + extras : extend::divide_up(points, shape.chunk);
  }

  [[nodiscard]] TeamPolicy<Space> teams(Shape const& shape, std::int64_t league) const {
    return TeamPolicy(space_, league, shape.team_size).set_scratch_size(0, PerTeam(shape.scratch));
  }

  Space space_;
  Window window_;
  WindowTable<Real> table_;
  Buffer<AxisWindow<Real>, Space> table_on_space_;
  extend::StoredPolicy<Space> policy_;
  Problem problem_;
  Tuning tuning_;
  std::string_view tuning_status_ = "it will time the candidates once there are points";
  std::string calibrated_;  ///< The class of the problem that `tuning_` is for.
  LaunchPlan spreading_plan_;
  LaunchPlan interpolation_plan_;
  Choice choice_;
  Shape interpolation_;
  Shape gradient_;
  PointStore<Space, Real> store_;
  Resorting resorting_;
  mutable Buffer<Value, Space> extras_;  ///< Or the carries of a coloured shape.
  std::int64_t generation_ = 0;
  bool has_points_ = false;
};

}  // namespace berth::detail::spread
