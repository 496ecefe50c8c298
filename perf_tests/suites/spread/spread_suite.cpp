// Spreading and interpolation: each step of a plan by itself, beside FINUFFT and cuFINUFFT.

#include <algorithm>
#include <array>
#include <functional>
#include <memory>

#include "common/spaces.hpp"
#include "harness/harness.hpp"
#include "suites/spread/berth_spreading.hpp"
#include "suites/spread/particle_steps.hpp"
#include "suites/spread/spread_data.hpp"

namespace berth::bench {
namespace {

using Purpose = SpreadProblem::Purpose;

/// One implementation, and its plan once a case has needed it.
struct Candidate {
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
    auto const execute = [&](Candidate& each) {
      each.plan->execute(data_->values.data(), data_->grid.data());
    };
    auto const set_points = [&](Candidate& each) { each.plan->set_points(data_->axes()); };
    constexpr std::array names{"execute", "density", "scale", "auto", "map"};
    compare(names.at(static_cast<std::size_t>(problem_.purpose)), false, execute);
    if (problem_.purpose == Purpose::scale) compare("scale_set_points", false, set_points);
    if (problem_.purpose != Purpose::peers) return;
    compare("plan", false, [&](Candidate& each) { each.make(problem_); });
    compare("set_points", false, set_points);
    compare("both", false, [&](Candidate& each) {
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
    auto const enter = [&](std::string const& name, SpreadHints hints) {
      entrants_.push_back({name, [=, this](SpreadProblem const& problem) {
                             return make_berth(space_, problem, interpolates, hints);
                           }});
    };
    enter("berth", {});
    if (interpolates || !harness_.options().variants) return;
    if (problem_.purpose != Purpose::map && problem_.purpose != Purpose::choice) {
      enter("berth/Deterministic", {.deterministic = true});
    }
    double const additions =
        static_cast<double>(problem_.points) * std::pow(problem_.width(), problem_.dimensions);
    for (SpreadMethod const method : spread_methods) {
      if (problem_.purpose == Purpose::scale && method != SpreadMethod::BlockGather) continue;
      enter("berth/" + std::string(to_string(method)), {.method = method});
      bool const atomic = method == SpreadMethod::Atomic || method == SpreadMethod::SortedAtomic;
      if (!Space::is_gpu && atomic && additions > 1e7) {
        entrants_.back().unsupported = "left out: a host's atomics would take too long";
      }
    }
  }

  void enter_peers([[maybe_unused]] bool interpolates) {
    if (problem_.purpose != Purpose::peers && problem_.purpose != Purpose::density) return;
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
  void enter_peer(std::string const& name, decltype(Candidate::make) const& make) {
    Candidate& entrant = entrants_.emplace_back(name, make);
    try {
      entrant.plan = make(problem_);
      entrant.plan->set_points(data_->axes());
    } catch (Error const& error) {
      entrant.unsupported = error.what();
    }
  }

  void compare(std::string const& step, bool interpolates,
               std::function<void(Candidate&)> const& call) {
    if (!prepare(step)) return;
    if (entrants_.empty()) {
      enter_berth(interpolates);
      enter_peers(interpolates);
    }
    std::vector<Contender> contenders;
    for (Candidate& each : entrants_) {
      auto const check = [&, interpolates] {
        if (!each.plan) each.plan = each.make(problem_);
        each.plan->set_points(data_->axes());
        return interpolates ? data_->check_interpolation(*each.plan)
                            : data_->check_spreading(*each.plan, each.name.starts_with("berth"));
      };
      contenders.push_back({each.name, [&] { call(each); }, check, each.unsupported});
    }
    Case problem{
        .name = step + "/" + problem_.name,
        .points = problem_.points,
        .size = problem_.cells(),
        .density = static_cast<double>(problem_.points) / static_cast<double>(problem_.cells()),
        // Making a plan is the host's work.
        .clock = step == "plan" ? Clock::wall : Clock::events};
    if (problem_.purpose == Purpose::map) {
      problem.series = "map/" + std::to_string(problem_.dimensions) + "d";
    }
    auto const rows = harness_.compare(problem, contenders);
    for (std::size_t i = 0; i < rows.size(); ++i) describe(rows[i], entrants_[i]);
  }

  void describe(Row& row, Candidate const& entrant) const {
    if (auto const* const berth = dynamic_cast<BerthSpreading const*>(entrant.plan.get())) {
      SpreadReport const report = berth->report();
      row.method = to_string(report.method);
      row.bytes_per_point =
          static_cast<double>(report.memory_bytes) / static_cast<double>(problem_.points);
    }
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
    auto const bytes = static_cast<double>(coordinates.size() + values.size() + grid.size());
    harness_.compare(
        Case{.name = "transfer/" + problem_.name, .bytes_moved = bytes, .clock = Clock::wall},
        {{"berth", copy, check}});
  }

  Harness& harness_;
  Space space_;
  SpreadProblem const& problem_;
  std::unique_ptr<SpreadData<Space>> data_;
  std::vector<Candidate> entrants_;
};

}  // namespace

void run_spread_suite(Harness& harness) {
  apps::on_space(harness.options().space, [&]<class Space>(Space const& space) {
    // A host takes minutes over the problems that a GPU does in seconds.
    std::int64_t const asked = harness.options().points;
    for (SpreadProblem const& problem :
         spread_problems(asked == 0 && !Space::is_gpu ? 1 << 18 : asked)) {
      SpreadBench<Space>(harness, space, problem).run();
    }
  });
  run_particle_steps(harness);
}

}  // namespace berth::bench
