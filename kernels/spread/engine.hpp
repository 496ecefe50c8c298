// Plans and launches the kernels of one kind of spreading.
#pragma once

#include <cstdint>
#include <string_view>

#include <berth/kernels/spread/choice.hpp>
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
    adopt(problem_, decide(problem_, {}));
  }

  [[nodiscard]] Space const& space() const { return space_; }
  [[nodiscard]] std::int64_t nodes() const { return problem_.grid.nodes(); }
  [[nodiscard]] int points() const { return problem_.points; }
  [[nodiscard]] bool has_points() const { return has_points_; }

  void set_points(int size, PerAxis<Real const*> const& axes) {
    Problem problem = problem_;
    problem.points = size;
    store_.survey(problem, axes, threads());
    Decision const decision = decide(problem, {});

    has_points_ = false;
    adopt(problem, decision);
    store_.sort(choice_.shape, size, axes, threads());
    reserve(extras_, std::int64_t{store_.bins().extras} * choice_.shape.grid.tile_cells());
    prepare();
    space_.fence();
    has_points_ = true;
  }

  void spread(Value const* strengths, Value* grids, std::int64_t vectors) {
    Shape const& shape = choice_.shape;
    Bins const& bins = store_.bins();
    if (shape.method != Method::block_gather) {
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
    auto const policy = teams(interpolation_, league(interpolation_, points(), {}), request_);
    for (std::int64_t i = 0; i < vectors; ++i) {
      parallel_for(interpolate_label, policy,
                   interpolator(grids + i * nodes(), values + i * points()));
    }
  }

  [[nodiscard]] SpreadReport report() const {
    return make_report(problem_, choice_, decide(problem_, store_.bins()).launch,
                       static_cast<std::int64_t>(store_.size_bytes() + extras_.size_bytes()));
  }

 private:
  static constexpr std::string_view spread_label = "berth::spread";
  static constexpr std::string_view interpolate_label = "berth::interpolate";

  struct Decision {
    Choice choice;
    LaunchPlan launch;
  };

  /// Throws Error for a requirement that cannot be met.
  [[nodiscard]] Decision decide(Problem const& problem, Bins const& bins) const {
    try {
      Choice choice;
      LaunchRequest chosen_for;
      LaunchPlan planned = resolve({}, hints_.hints(), [&](LaunchRequest request) {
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
      });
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

  void adopt(Problem const& problem, Decision const& decision) {
    choice_ = decision.choice;
    request_ = decision.launch.request;
    interpolation_ = interpolation_shape(problem, choice_.shape, request_);
    problem_ = problem;
  }

  /// Does now what the first launches would: load a kernel, or give each thread its scratch memory.
  void prepare() const {
    if constexpr (Space::is_gpu) {
      static_cast<void>(
          plan_kernel(teams(interpolation_, 0, request_), interpolator(nullptr, nullptr)));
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
    return shape.method == Method::block_gather ? shape.grid.tiles() + bins.extras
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
      switch (shape.method) {
        case Method::output_driven: with_slide<0>(job, use); break;
        case Method::block_gather: use(Gather<K>{job, store_.bins(), extras_.data()}); break;
        case Method::subproblem: use(ScatterByTiles<K>{{job}}); break;
        default: use(Scatter<K>{{job}});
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
  Choice choice_;
  Shape interpolation_;
  PointStore<Space, Real> store_;
  mutable Buffer<Value, Space> extras_;
  bool has_points_ = false;
};

}  // namespace berth::detail::spread
