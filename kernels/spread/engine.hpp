// Plans and launches the kernels of one kind of spreading.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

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

 public:
  template <Policy P>
  Engine(P const& policy, Window const& window)
      : space_(policy.space()),
        window_(window),
        hints_(policy),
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
    Decision const usual = decide(problem_, {}, guide_);
    adopt(problem_, usual, usual.launch.request);
  }

  [[nodiscard]] Space const& space() const { return space_; }
  [[nodiscard]] std::int64_t nodes() const { return problem_.grid.nodes(); }
  [[nodiscard]] int points() const { return problem_.points; }
  [[nodiscard]] bool has_points() const { return has_points_; }

  void set_points(int size, Axes const& axes) {
    Profiled const profiled("berth::set_points", space_, no_plan);
    Problem const problem = survey(size, axes);
    Decision const usual = decide(problem, {}, {});
    Learning const learning = usual.launch.request.learning;
    if (learning != Learning::none && size > 0 && class_of(problem) != calibrated_) {
      calibrate_alone(problem, axes, usual);
    }
    settle(problem, axes, usual);
  }

  Tuning tune(std::string_view label, int size, Axes const& axes, Value const* strengths,
              Value* grid, TuneOptions const& options) {
    Profiled const profiled("berth::spread::tune", space_, no_plan);
    Problem const problem = survey(size, axes);
    Decision const usual = decide(problem, {}, {});
    Tuning tuning = calibrate(label, problem, bench(problem, axes, usual, strengths, grid),
                              Learning::all, options);
    keep(problem, tuning);
    settle(problem, axes, usual);
    return tuning;
  }

  void spread(Value const* strengths, Value* grids, std::int64_t vectors) {
    auto const plan = [&] { return spreading_plan(); };
    Profiled const profiled(spread_label, space_, plan);
    Shape const& shape = choice_.shape;
    Bins const& bins = store_.bins();
    if (shape.method != SpreadMethod::BlockGather) {
      parallel_for("berth::spread::clear", over(vectors * nodes()), Clear<Value>{grids});
    }
    auto const policy = teams(shape, league(shape, points(), bins), request_);
    for (std::int64_t i = 0; i < vectors; ++i) {
      Value* const grid = grids + i * nodes();
      with_spreader(shape, strengths + i * points(), grid,
                    [&](auto const& kernel) { parallel_for(spread_label, policy, kernel); });
      if (bins.extras == 0) continue;
      parallel_for("berth::spread::add_extras",
                   over(std::int64_t{bins.extras} * shape.grid.tile_cells()),
                   AddExtras<Value>{shape.grid, bins, extras_.data(), grid});
    }
  }

  void interpolate(Value const* grids, Value* values, std::int64_t vectors) {
    auto const policy = teams(interpolation_, league(interpolation_, points(), {}), untuned_);
    auto const plan = [&] {
      LaunchPlan planned = plan_kernel(policy, interpolator(nullptr, nullptr));
      planned.outcomes = Outcomes{};  // They are about settings, not the user's properties.
      return planned;
    };
    Profiled const profiled(interpolate_label, space_, plan);
    for (std::int64_t i = 0; i < vectors; ++i) {
      parallel_for(interpolate_label, policy,
                   interpolator(grids + i * nodes(), values + i * points()));
    }
  }

  [[nodiscard]] SpreadReport report() const {
    SpreadReport report =
        make_report(problem_, choice_, decide(problem_, store_.bins(), guide_).launch,
                    static_cast<std::int64_t>(store_.size_bytes() + extras_.size_bytes()));
    if (guide_.knobs.has(Knob::spread_method)) report.reason = "it was the fastest when timed";
    return report;
  }

 private:
  static constexpr std::string_view spread_label = "berth::spread";
  static constexpr std::string_view interpolate_label = "berth::interpolate";

  /// For the profiler. It is kept, since deciding again takes longer than a small spread.
  [[nodiscard]] LaunchPlan spreading_plan() {
    if (!profiled_plan_) profiled_plan_ = decide(problem_, store_.bins(), guide_).launch;
    return *profiled_plan_;
  }

  [[nodiscard]] Problem survey(int size, Axes const& axes) {
    Problem problem = problem_;
    problem.points = size;
    store_.survey(problem, axes, threads());
    return problem;
  }

  void arrange(Problem const& problem, Axes const& axes, Decision const& decision,
               Decision const& usual) {
    has_points_ = false;
    profiled_plan_.reset();
    adopt(problem, decision, usual.launch.request);
    store_.sort(choice_.shape, problem.points, axes, threads());
    buffers::reserve(extras_, std::int64_t{store_.bins().extras} * choice_.shape.grid.tile_cells());
    prepare();
    space_.fence();
  }

  void settle(Problem const& problem, Axes const& axes, Decision const& usual) {
    arrange(problem, axes, guide_.knobs == Settings{} ? usual : decide(problem, {}, guide_), usual);
    has_points_ = true;
  }

  /// The arguments must outlive it.
  Bench bench(Problem const& problem, Axes const& axes, Decision const& usual,
              Value const* strengths, Value* grid) {
    return {
        place_of(space_), &code_tag<Space, K>,
        [&](Settings const& knobs) { return decide(problem, {}, {knobs}); },
        [&](Settings const& knobs) { arrange(problem, axes, decide(problem, {}, {knobs}), usual); },
        [this, strengths, grid] { spread(strengths, grid, 1); }};
  }

  void keep(Problem const& problem, Tuning const& tuning) {
    guide_ = Guide{tuning.knobs(), tuning.report().from_cache
                                       ? "its settings come from the tuning cache"
                                       : "it timed the candidates on points like these"};
    calibrated_ = class_of(problem);
  }

  /// With strengths and a grid of its own. Where that fails, as for lack of memory, Auto decides.
  void calibrate_alone(Problem const& problem, Axes const& axes, Decision const& usual) {
    guide_ = Guide{{}, "nothing could be timed, so Auto chose"};
    calibrated_ = class_of(problem);
    if (place_of(space_).posed()) return;
    try {
      Buffer<Value, Space> const strengths(space_, problem.points);
      Buffer<Value, Space> grid(space_, nodes());
      keep(problem, calibrate(spread_label, problem,
                              bench(problem, axes, usual, strengths.data(), grid.data()),
                              usual.launch.request.learning, {}));
    } catch (Error const&) {  // NOLINT(bugprone-empty-catch): the plan's report tells
    }
  }

  /// Throws Error for a requirement that cannot be met.
  [[nodiscard]] Decision decide(Problem const& problem, Bins const& bins,
                                Guide const& guide) const {
    try {
      Choice choice;
      LaunchRequest chosen_for;
      LaunchPlan planned = resolve(
          {}, hints_.hints(),
          [&](LaunchRequest request) {
            if (!Space::is_gpu && request.schedule == ScheduleKind::unspecified) {
              Schedule(Dynamic(1)).apply(request);
            }
            choice = choose(problem, request);
            auto const policy =
                teams(choice.shape, league(choice.shape, problem.points, bins), request);
            LaunchPlan launch;
            with_spreader(choice.shape, nullptr, nullptr,
                          [&](auto const& kernel) { launch = plan_kernel(policy, kernel); });
            add_outcomes(choice, request, launch);
            chosen_for = launch.request;
            return launch;
          },
          &guide);
      planned.label = spread_label;
      // The last request that `resolve` tried need not be the one that it kept.
      return {planned.request == chosen_for ? choice : choose(problem, planned.request), planned};
    } catch (Error const& error) {
      fail_in_launch(spread_label, error);
    }
  }

  /// With an outcome for each setting, not yet for each property.
  template <class P, class Functor>
  static LaunchPlan plan_kernel(P const& policy, Functor const& /*kernel*/) {
    return Backend<Space>::template plan<Purpose::run, Functor>({}, policy);
  }

  void adopt(Problem const& problem, Decision const& decision, LaunchRequest const& untuned) {
    choice_ = decision.choice;
    request_ = decision.launch.request;
    untuned_ = untuned;
    interpolation_ = interpolation_shape(problem, choice_.shape, untuned_);
    problem_ = problem;
  }

  /// Does now what the first launches would: load a kernel, or give each thread its scratch memory.
  void prepare() const {
    if constexpr (Space::is_gpu) {
      static_cast<void>(
          plan_kernel(teams(interpolation_, 0, untuned_), interpolator(nullptr, nullptr)));
      static_cast<void>(explain(over(0), Clear<Value>{}));
      static_cast<void>(explain(over(0), AddExtras<Value>{}));
    } else {
      parallel_for("berth::spread::prepare",
                   prefer(TeamPolicy(space_, space_.concurrency(), 1), threads())
                       .set_scratch_size(0, PerTeam(choice_.shape.scratch)),
                   [](TeamMember const& /*member*/) {});
    }
  }

  [[nodiscard]] ThreadCount threads() const {
    return request_.thread_count > 0 ? ThreadCount(request_.thread_count) : ThreadCount();
  }

  [[nodiscard]] auto over(std::int64_t size) const {
    return prefer(RangePolicy(space_, std::int64_t{0}, size), threads());
  }

  static std::int64_t league(Shape const& shape, int points, Bins const& bins) {
    return shape.method == SpreadMethod::BlockGather ? shape.grid.tiles() + bins.extras
                                                     : divide_up(points, shape.chunk);
  }

  /// `request` must outlive the policy.
  [[nodiscard]] auto teams(Shape const& shape, std::int64_t size,
                           LaunchRequest const& request) const {
    return prefer(TeamPolicy(space_, size, shape.team_size), Forwarded{&request})
        .set_scratch_size(0, PerTeam(shape.scratch));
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
  StoredHints hints_;
  Problem problem_;
  LaunchRequest request_;  ///< With the properties that are in force.
  LaunchRequest untuned_;  ///< Without `guide_`, which was timed on spreading alone.
  Guide guide_{{}, "it will time the candidates once there are points"};
  std::string calibrated_;  ///< The class of the problem that `guide_` is for.
  Choice choice_;
  Shape interpolation_;
  PointStore<Space, Real> store_;
  mutable Buffer<Value, Space> extras_;
  std::optional<LaunchPlan> profiled_plan_;
  bool has_points_ = false;
};

}  // namespace berth::detail::spread
