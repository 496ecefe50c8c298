// Whole steps of particle codes, beside the kernels that their authors would write.
//
// A run is 8 steps from the initial positions, so that all runs are the same work. Every other run
// starts half a period further along each axis. That changes nothing for the plain kernels, but no
// particle is then in its tile of the last run, so each run pays for the sorts that it needs.

#include "suites/spread/particle_steps.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/spaces.hpp"
#include "harness/raw_loops.hpp"
#include "harness/thread_scaling.hpp"
#include "suites/spread/particle_codes.hpp"

namespace berth::bench {
namespace {

constexpr int steps_of_a_run = 8;

/// What a case times. The halves are at the initial positions, which the plan has seen already.
enum class StepPart : std::uint8_t { whole, deposit, gather };

/// The cases that share one set of particles.
template <class Space, class Real, class Code>
class ParticleBench {
 public:
  ParticleBench(Harness& harness, Space const& space, ParticleOrder order)
      : harness_(harness), space_(space), problem_(Code::problem(side(harness.options()), order)) {}

  /// A case that names no threads has them all.
  void time(Case timed, StepPart part) {
    if (!harness_.wants(timed.name)) return;
    if (!data_) data_ = std::make_unique<ParticleData<Space, Real, Code>>(space_, problem_);
    part_ = part;
    threads_ = timed.threads > 0 ? timed.threads : harness_.place().threads;
    use_threads(harness_.place(), threads_);

    std::deque<Entrant> entrants;
    std::vector<Contender> contenders = enter_berth(entrants);
    contenders.push_back(enter_plain());
    if (timed.threads > 0) contenders.push_back(machine_contender(threads_, problem_.count / 32));
    timed.points = problem_.count * (part == StepPart::whole ? steps_of_a_run : 1);
    timed.size = problem_.nodes();
    timed.density = static_cast<double>(problem_.count) / static_cast<double>(problem_.nodes());
    // A plan waits for the device to learn whether it must sort, and that counts.
    timed.clock = part == StepPart::whole ? Clock::wall : Clock::events;
    auto const rows = harness_.compare(timed, contenders);
    for (std::size_t i = 0; i < entrants.size(); ++i) describe(rows[i], entrants[i]);
    use_threads(harness_.place(), harness_.place().threads);
  }

 private:
  static constexpr int usual_side = Space::is_gpu ? Code::gpu_side : Code::gpu_side / 2;

  using Arrays = ParticleArrays<Real>;
  using Plan = decltype(Code::template make_plan<Real>(std::declval<SpreadPolicy<Space, 3>>()));

  struct Entrant {
    SpreadMethod method;
    std::optional<Plan> plan{};
    std::function<void()> run{};
    int runs = 0;
  };

  /// The nodes grow with --points as the points of the suite's usual case do.
  static int side(Options const& options) {
    if (options.points == 0) return usual_side;
    double const share = static_cast<double>(options.points) / (Space::is_gpu ? 1 << 24 : 1 << 18);
    return std::max(8, static_cast<int>(std::lround(usual_side * std::cbrt(share))));
  }

  template <class Work>
  void plain_loop(std::int64_t items, Work const& work) const {
    if constexpr (Space::is_gpu) {
      raw_loop(space_, items, work);
    } else {
      raw_host_ranges(threads_, items, [&](std::int64_t begin, std::int64_t end) {
        Work const mine = work;
        for (std::int64_t i = begin; i < end; ++i) mine(i);
      });
    }
  }

  template <class Cube>
  void plain_step(Arrays const& arrays, Cube cube) {
    if (part_ != StepPart::gather) {
      data_->clear_deposit();
      if (threads_ != 1) {
        plain_loop(arrays.count,
                   typename Code::template PlainDeposit<Real, Cube, true>{arrays, cube});
      } else if constexpr (!Space::is_gpu) {
        plain_loop(arrays.count,
                   typename Code::template PlainDeposit<Real, Cube, false>{arrays, cube});
      }
    }
    if (part_ != StepPart::deposit) {
      plain_loop(arrays.count, typename Code::template PlainGather<Real, Cube>{arrays, cube});
    }
  }

  void plain_step(Arrays const& arrays) {
    if (problem_.side == usual_side) {
      plain_step(arrays, PlainCube<usual_side>{usual_side});
    } else {
      plain_step(arrays, PlainCube<0>{problem_.side});
    }
  }

  template <class Points>
  void berth_step(Points const& at, Arrays const& arrays) const {
    if (part_ != StepPart::gather) Code::deposit(at, arrays, problem_.nodes());
    if (part_ != StepPart::deposit) Code::gather(at, arrays, problem_.nodes());
  }

  static auto coordinates(Arrays const& arrays) {
    auto const along = [&](int axis) {
      return arrays_of(arrays.position + axis * arrays.count, 1, arrays.count);
    };
    return coordinates_of(along(0), along(1), along(2));
  }

  void run_steps(int number, std::function<void(Arrays const&)> const& step) {
    for (int i = 0; i < steps_of_a_run; ++i) {
      plain_loop(3 * problem_.count,
                 i == 0 ? data_->first_move(number % 2 * problem_.side / 2) : data_->next_move());
      step(data_->moved());
    }
  }

  /// Its first run is made at once, since the others are checked against that.
  Contender enter_plain() {
    auto run = [this, runs = 0]() mutable {
      if (part_ == StepPart::whole) {
        run_steps(runs++, [this](Arrays const& arrays) { plain_step(arrays); });
      } else {
        plain_step(data_->initial());
      }
    };
    run();
    data_->expect_these_results();
    return {"plain", run,
            [this] { return part_ == StepPart::gather ? "" : data_->fault_in_expected_charge(); }};
  }

  [[nodiscard]] Plan make_plan(SpreadMethod method) const {
    Axis const axis = Axis::periodic(problem_.side, 0, problem_.side);
    auto const policy = prefer(SpreadPolicy(space_, axis, axis, axis), method);
    if constexpr (Space::is_gpu) {
      return Code::template make_plan<Real>(policy);
    } else {
      return Code::template make_plan<Real>(prefer(policy, ThreadCount{threads_}));
    }
  }

  void prepare(Entrant& entrant) {
    Plan& plan = entrant.plan.emplace(make_plan(entrant.method));
    if (part_ == StepPart::whole) {
      entrant.run = [this, &plan, &entrant] {
        run_steps(entrant.runs++, [&](Arrays const& arrays) {
          berth_step(plan.move_points(coordinates(arrays)), arrays);
        });
      };
    } else {
      auto const at = plan.move_points(coordinates(data_->initial()));
      entrant.run = [this, at] { berth_step(at, data_->initial()); };
    }
  }

  std::string check(Entrant& entrant) {
    prepare(entrant);
    data_->spoil_results();
    entrant.run();
    std::string fault = part_ == StepPart::gather ? "" : data_->fault_in_deposit();
    if (fault.empty() && part_ != StepPart::deposit) fault = data_->fault_in_gather();
    return fault;
  }

  /// On the host, a named method can take a minute over a run of the usual size.
  [[nodiscard]] bool too_slow(SpreadMethod method) const {
    if (Space::is_gpu) return false;
    double const additions = static_cast<double>(problem_.count) * Code::deposits *
                             std::pow(Code::width, 3) *
                             (part_ == StepPart::whole ? steps_of_a_run : 1);
    bool const atomic = method == SpreadMethod::Atomic || method == SpreadMethod::SortedAtomic;
    return additions / threads_ > (atomic ? 1e8 : 1e9);
  }

  std::vector<Contender> enter_berth(std::deque<Entrant>& entrants) {
    std::vector<Contender> contenders;
    auto const enter = [&](std::string const& name, SpreadMethod method) {
      Entrant* const entrant = &entrants.emplace_back(Entrant{method});
      contenders.push_back(
          {name, [entrant] { entrant->run(); }, [this, entrant] { return check(*entrant); }});
    };
    enter("berth", SpreadMethod::Auto);
    if (!harness_.options().variants) return contenders;
    for (SpreadMethod const method : spread_methods) {
      enter("berth/" + std::string(to_string(method)), method);
      if (too_slow(method)) contenders.back().unsupported = "left out: it would take too long";
    }
    return contenders;
  }

  void describe(Row& row, Entrant const& entrant) const {
    if (!row.ok() || !entrant.plan) return;
    SpreadReport const report = explain(*entrant.plan);
    row.method = to_string(report.method);
    row.bytes_per_point =
        static_cast<double>(report.memory_bytes) / static_cast<double>(problem_.count);
    row.remark = "sorts: " + std::to_string(report.sorts);
    if (part_ == StepPart::whole) {
      row.remark += " in " + std::to_string(entrant.runs * steps_of_a_run) + " steps";
    }
  }

  Harness& harness_;
  Space space_;
  ParticleProblem problem_;
  std::unique_ptr<ParticleData<Space, Real, Code>> data_;
  StepPart part_ = StepPart::whole;
  int threads_ = 0;  ///< 0 on a GPU.
};

template <class Real>
std::string case_name(std::string const& step, std::string const& order) {
  return step + "/" + order + (std::is_same_v<Real, float> ? "/float" : "/double");
}

template <class Real, class Space>
void time_pic(Harness& harness, Space const& space, std::string const& name, ParticleOrder order) {
  ParticleBench<Space, Real, ParticleInCell> bench(harness, space, order);
  std::string const series = case_name<Real>("pic", name);
  int const threads = harness.place().threads;
  bench.time(Space::is_gpu ? Case{series} : case_on_threads(series, 1), StepPart::whole);
  if (threads > 1) bench.time(case_on_threads(series, threads), StepPart::whole);
  bench.time({case_name<Real>("pic-deposit", name)}, StepPart::deposit);
  bench.time({case_name<Real>("pic-gather", name)}, StepPart::gather);
}

template <class Real, class Space>
void time_pme(Harness& harness, Space const& space, std::string const& name, ParticleOrder order) {
  ParticleBench<Space, Real, ParticleMeshEwald>(harness, space, order)
      .time({case_name<Real>("pme", name)}, StepPart::whole);
}

}  // namespace

void run_particle_steps(Harness& harness) {
  apps::on_space(harness.options().space, [&](auto const& space) {
    for (auto const& [name, order] : {std::pair("by-cell", ParticleOrder::by_cell),
                                      std::pair("interleaved", ParticleOrder::interleaved),
                                      std::pair("random", ParticleOrder::random)}) {
      time_pic<float>(harness, space, name, order);
      time_pic<double>(harness, space, name, order);
    }
    for (auto const& [name, order] : {std::pair("sorted", ParticleOrder::by_cell),
                                      std::pair("random", ParticleOrder::random)}) {
      time_pme<float>(harness, space, name, order);
      time_pme<double>(harness, space, name, order);
    }
  });
}

}  // namespace berth::bench
