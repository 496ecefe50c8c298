// Spreading and interpolation: each step of a plan by itself, beside FINUFFT and cuFINUFFT.

#include <algorithm>
#include <array>
#include <functional>
#include <memory>

#include "common/spaces.hpp"
#include "common/timing.hpp"
#include "harness.hpp"
#include "spread_data.hpp"

namespace berth::bench {
namespace {

using Purpose = SpreadProblem::Purpose;

class BerthSpreading : public Spreading {
 public:
  [[nodiscard]] virtual SpreadReport report() const = 0;
};

template <class Space, class Real, std::size_t... Axes>
class TypedSpreading final : public BerthSpreading {
  using Value = std::complex<Real>;

 public:
  TypedSpreading(Space const& space, SpreadProblem const& problem, bool interpolates,
                 SpreadMethod method)
      : plan_(prefer(SpreadPolicy(space, Axis::periodic(problem.nodes + 0 * Axes)...), method),
              ExpSemicircle<Real>(problem.tolerance())),
        points_(static_cast<std::size_t>(problem.points)),
        interpolates_(interpolates) {}

  void set_points(std::array<void*, 3> const& axes) override {
    plan_.set_points(std::span(static_cast<Real*>(axes[Axes]), points_)...);
  }

  void execute(void* values, void* grid) override {
    std::span const at_points(static_cast<Value*>(values), points_);
    std::span const at_nodes(static_cast<Value*>(grid), static_cast<std::size_t>(plan_.nodes()));
    if (interpolates_) {
      plan_.interpolate(at_nodes, at_points);
    } else {
      plan_.spread(at_points, at_nodes);
    }
  }

  [[nodiscard]] SpreadReport report() const override { return explain(plan_); }

 private:
  SpreadPlan<Value, sizeof...(Axes), Space> plan_;
  std::size_t points_;
  bool interpolates_;
};

template <class Real, class Space, class... More>
std::unique_ptr<Spreading> make_berth(Space const& space, SpreadProblem const& problem,
                                      More... more) {
  switch (problem.dimensions) {
    case 1: return std::make_unique<TypedSpreading<Space, Real, 0>>(space, problem, more...);
    case 2: return std::make_unique<TypedSpreading<Space, Real, 0, 1>>(space, problem, more...);
    default: return std::make_unique<TypedSpreading<Space, Real, 0, 1, 2>>(space, problem, more...);
  }
}

/// One implementation, and its plan once a case has needed it.
struct Entrant {
  std::string name;
  std::function<std::unique_ptr<Spreading>(SpreadProblem const&)> make;
  std::string unsupported{};
  std::unique_ptr<Spreading> plan{};
};

template <class Space>
class SpreadBench {
 public:
  SpreadBench(Harness& harness, Space const& space, SpreadProblem const& problem)
      : harness_(harness), space_(space), problem_(problem) {}

  void run() {
    auto const execute = [&](Entrant& each) {
      each.plan->execute(data_->values.data(), data_->grid.data());
    };
    auto const set_points = [&](Entrant& each) { each.plan->set_points(data_->axes()); };
    constexpr std::array names{"execute", "density", "scale", "auto"};
    compare(names.at(static_cast<std::size_t>(problem_.purpose)), false, execute);
    if (problem_.purpose == Purpose::scale) compare("scale_set_points", false, set_points);
    if (problem_.purpose != Purpose::peers) return;
    compare("plan", false, [&](Entrant& each) { each.make(problem_); });
    compare("set_points", false, set_points);
    compare("both", false, [&](Entrant& each) {
      set_points(each);
      execute(each);
    });
    entrants_.clear();
    compare("interpolate", true, execute);
    if (Space::is_gpu) time_transfers();
  }

 private:
  /// Whether the case of this step is wanted. If so, the arrays exist afterwards.
  bool prepare(std::string const& step) {
    if (!harness_.wants(step + "/" + problem_.name)) return false;
    if (!data_) data_ = std::make_unique<SpreadData<Space>>(space_, problem_);
    return true;
  }

  void enter_berth(bool interpolates) {
    auto const enter = [&](std::string const& name, SpreadMethod method) {
      entrants_.push_back({name, [=, this](SpreadProblem const& problem) {
                             return problem.single
                                        ? make_berth<float>(space_, problem, interpolates, method)
                                        : make_berth<double>(space_, problem, interpolates, method);
                           }});
    };
    enter("berth", SpreadMethod::Auto);
    if (interpolates || !harness_.options().variants) return;
    double const additions =
        static_cast<double>(problem_.points) * std::pow(problem_.width(), problem_.dimensions);
    for (SpreadMethod const method : spread_methods) {
      if (problem_.purpose == Purpose::scale && method != SpreadMethod::BlockGather) continue;
      enter("berth/" + std::string(to_string(method)), method);
      bool const atomic = method == SpreadMethod::Atomic || method == SpreadMethod::SortedAtomic;
      if (!Space::is_gpu && atomic && additions > 1e7) {
        entrants_.back().unsupported = "left out: a host's atomics would take too long";
      }
    }
  }

  void enter_peers([[maybe_unused]] bool interpolates) {
    if (problem_.purpose == Purpose::scale || problem_.purpose == Purpose::choice) return;
#if BERTH_BENCH_FINUFFT
    if (!Space::is_gpu) {
      enter_peer("finufft",
                 [=](auto const& problem) { return make_finufft(problem, interpolates); });
      if (!std::is_same_v<Space, OpenMP>) entrants_.back().unsupported = "it uses OpenMP";
    }
#endif
#if BERTH_BENCH_CUFINUFFT
    constexpr std::array methods{"sorted-atomic", "subproblem", "output-driven", "block-gather"};
    int const most = interpolates ? std::min(problem_.dimensions, 2) : 3 + problem_.dimensions / 3;
    for (int method = 1; method <= most && Space::is_gpu; ++method) {
      enter_peer(
          std::string("cufinufft/") + methods.at(static_cast<std::size_t>(method - 1)),
          [=](auto const& problem) { return make_cufinufft(problem, interpolates, method); });
    }
#endif
  }

  /// A peer that cannot make a plan lacks the case.
  void enter_peer(std::string const& name, decltype(Entrant::make) const& make) {
    Entrant& entrant = entrants_.emplace_back(name, make);
    try {
      entrant.plan = make(problem_);
      entrant.plan->set_points(data_->axes());
    } catch (Error const& error) {
      entrant.unsupported = error.what();
    }
  }

  void compare(std::string const& step, bool interpolates,
               std::function<void(Entrant&)> const& call) {
    if (!prepare(step)) return;
    if (entrants_.empty()) {
      enter_berth(interpolates);
      enter_peers(interpolates);
    }
    std::vector<Contender> contenders;
    for (Entrant& each : entrants_) {
      auto const check = [&, interpolates] {
        if (!each.plan) each.plan = each.make(problem_);
        each.plan->set_points(data_->axes());
        return interpolates ? data_->check_interpolation(*each.plan)
                            : data_->check_spreading(*each.plan, each.name.starts_with("berth"));
      };
      contenders.push_back({each.name, timer([&] { call(each); }), check, each.unsupported});
    }
    Row* row = &harness_.compare(step + "/" + problem_.name, contenders);
    for (Entrant const& each : entrants_) describe(*row++, each);
  }

  void describe(Row& row, Entrant const& entrant) const {
    row.points = problem_.points;
    row.density = static_cast<double>(problem_.points) / static_cast<double>(problem_.cells());
    if (auto const* const berth = dynamic_cast<BerthSpreading const*>(entrant.plan.get())) {
      SpreadReport const report = berth->report();
      row.method = to_string(report.method);
      row.bytes_per_point =
          static_cast<double>(report.memory_bytes) / static_cast<double>(problem_.points);
    }
  }

  /// The time of one call. Short ones are timed in batches of about half a millisecond.
  std::function<double()> timer(std::function<void()> const& call) const {
    return [this, call, batch = 1]() mutable {
      double const seconds = apps::seconds_for([&] {
                               for (int i = 0; i < batch; ++i) call();
                               space_.fence();
                             }) /
                             batch;
      batch = static_cast<int>(std::clamp(5e-4 / seconds, 1.0, 32.0));
      return seconds;
    };
  }

  /// Coordinates and strengths to the device, and the grid back, from memory that is not pinned.
  void time_transfers() {
    if (!prepare("transfer")) return;
    auto const coordinates = data_->coordinates.to_host();
    auto const values = data_->values.to_host();
    auto grid = data_->grid.to_host();
    auto const copy = [&] {
      data_->coordinates.copy_from(coordinates);
      data_->values.copy_from(values);
      data_->grid.copy_to(grid);
    };
    auto const check = [&] {
      data_->values.zero();
      copy();
      return data_->values.to_host() == values ? "" : "the strengths did not arrive";
    };
    harness_.compare("transfer/" + problem_.name, {{"berth", timer(copy), check}},
                     static_cast<double>(coordinates.size() + values.size() + grid.size()));
  }

  Harness& harness_;
  Space space_;
  SpreadProblem const& problem_;
  std::unique_ptr<SpreadData<Space>> data_;
  std::vector<Entrant> entrants_;
};

}  // namespace

void run_spread_suite(Harness& harness) {
  apps::on_space(harness.options().space, [&]<class Space>(Space const& space) {
    harness.device = apps::device_name(space);
    // A host takes minutes over the problems that a GPU does in seconds.
    std::int64_t const asked = harness.options().points;
    for (SpreadProblem const& problem :
         spread_problems(asked == 0 && !Space::is_gpu ? 1 << 18 : asked)) {
      SpreadBench<Space>(harness, space, problem).run();
    }
  });
}

}  // namespace berth::bench
