// The suite `scatter`: items that add one double at a random index, and particles that add 108.

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "common/spaces.hpp"
#include "harness/harness.hpp"
#include "harness/raw_loops.hpp"
#include "suites/scatter/particles.hpp"

namespace berth::bench {
namespace {

struct AddAtIndices {
  BERTH_FUNCTION void operator()(std::int64_t i, Scatter<double> const& sums) const {
    sums.add(indices[i], value);
  }

  /// Without the library.
  BERTH_FUNCTION void operator()(std::int64_t i) const { atomic_add(target + indices[i], value); }

  std::int32_t const* indices;
  double* target;
  double value;
};

/// A run-time choice, so that all rows share one kernel.
struct ScatterHints {
  using category = ScatterHints;
  static constexpr std::string_view name = "ScatterHints";

  char const* row;
  SpreadMethod method{};
  bool deterministic = false;
  int additions = 0;
  int threads = 0;

  void apply(LaunchRequest& request) const {
    if (method != SpreadMethod::Auto) method.apply(request);
    request.deterministic = deterministic;
    request.additions_per_item = additions;
    request.thread_count = threads;
  }
};

std::string remark_on(LaunchPlan const& plan) {
  std::string remark(to_string(SpreadMethod(plan.scatter.method)));
  if (plan.scatter.pages > 0) remark += " by pages";
  if (plan.on_host()) remark += ", threads: " + std::to_string(plan.threads);
  return remark;
}

/// The plan that a launch ends with. `explain_scatter` would give the host's provisional one.
template <Policy P, class Functor>
LaunchPlan plan_that_runs(P const& policy, Functor const& functor, std::span<double> target) {
  detail::ScatterOperation<P, Functor, double> const scatter(policy, functor, target);
  if (detail::explain_operation({}, policy, scatter).scatter.provisional) {
    detail::launch("scatter", policy, scatter);
  }
  return detail::explain_operation({}, policy, scatter);
}

/// The rows of one case, which all add into one target.
template <class Space>
class Rows {
 public:
  /// `tolerance` is relative.
  Rows(Space const& space, std::vector<double> expected, double tolerance = 0)
      : expected_(std::move(expected)), tolerance_(tolerance), target_(space, expected_.size()) {}

  [[nodiscard]] double* target() { return target_.data(); }
  [[nodiscard]] std::vector<Contender> const& contenders() const { return contenders_; }

  void enter(std::string const& name, std::function<void()> const& run) {
    contenders_.push_back({name, run, [this, run] {
                             target_.zero();
                             run();
                             return is_right() ? "" : "a sum is wrong";
                           }});
  }

  template <Policy P, class Functor>
  void enter(P const& range, ScatterHints const& hints, Functor const& functor) {
    auto const policy = prefer(range, hints);
    enter(hints.row,
          [this, policy, functor] { parallel_scatter("scatter", policy, functor, target_); });
    LaunchPlan const plan = plan_that_runs(policy, functor, target_.span());
    contenders_.back().remark = remark_on(plan);
    if (plan.outcomes[0].status != Status::honoured) {
      contenders_.back().unsupported = plan.scatter.reason;
    }
  }

 private:
  [[nodiscard]] bool is_right() const {
    return std::ranges::equal(target_.to_host(), expected_, [&](double sum, double expected) {
      return std::abs(sum - expected) <= tolerance_ * std::abs(expected);
    });
  }

  std::vector<double> expected_;
  double tolerance_;
  Buffer<double, Space> target_;
  std::vector<Contender> contenders_;
};

constexpr std::array common_hints{ScatterHints{"berth"},
                                  ScatterHints{"berth/atomic", SpreadMethod::Atomic},
                                  ScatterHints{"berth/private", SpreadMethod::Subproblem},
                                  ScatterHints{"berth/owned", SpreadMethod::OutputDriven},
                                  ScatterHints{"berth/deterministic", SpreadMethod::Auto, true}};

/// What each item adds. Deterministic on a GPU cuts a half into one digit, and a tenth into two.
struct Addend {
  char const* series;
  double value;
  double tolerance;
};

constexpr Addend a_half{"double", 0.5, 0};
constexpr Addend a_tenth{"tenths", 0.1, 1e-9};

template <class Space>
void time_scatter(Harness& harness, Space const& space, Addend const& addend, int target_bits,
                  int item_bits) {
  std::string const series = std::string(addend.series) + "/2^" + std::to_string(target_bits);
  Case const problem{.name = series + "/items=2^" + std::to_string(item_bits),
                     .series = series,
                     .size = std::int64_t{1} << item_bits};
  if (!harness.wants(problem.name)) return;

  std::vector<double> expected(std::size_t{1} << target_bits);
  std::vector<std::int32_t> drawn(std::size_t{1} << item_bits);
  std::mt19937 random(static_cast<unsigned>(target_bits));
  for (std::int32_t& index : drawn) {
    index = static_cast<std::int32_t>(random() % expected.size());
    expected[static_cast<std::size_t>(index)] += addend.value;
  }
  Buffer const indices(space, drawn);
  Rows rows(space, std::move(expected), addend.tolerance);
  AddAtIndices const functor{indices.data(), rows.target(), addend.value};
  RangePolicy const range(space, 0, problem.size);
  for (ScatterHints const& hints : common_hints) rows.enter(range, hints, functor);
  if constexpr (Space::is_gpu) {
    rows.enter("raw", [&] { raw_loop(space, problem.size, functor); });
  } else {
    rows.enter("serial", [&] {
      for (std::int32_t const index : indices.span()) functor.target[index] += functor.value;
    });
  }
  harness.compare(problem, rows.contenders());
}

/// Ordered particles lie cell by cell, but one in four has since moved to a neighbouring cell.
std::vector<Particle> make_particles(std::int64_t count, bool ordered) {
  constexpr std::int64_t cells = std::int64_t{Deposit::side} * Deposit::side * Deposit::side;
  std::mt19937 random(ordered ? 1 : 2);
  auto const place = [&](std::int64_t cell) {
    // In sixteenths of a cell, so that all sums are exact and no order of them shows.
    auto const within = static_cast<std::int64_t>(random() % 18) - 1;
    return static_cast<float>((16 * (cell + Deposit::side) + within) %
                              (std::int64_t{16} * Deposit::side)) /
           16;
  };
  std::vector<Particle> particles(static_cast<std::size_t>(count));
  for (std::int64_t i = 0; Particle & particle : particles) {
    auto const cell = ordered ? i++ * cells / count : static_cast<std::int64_t>(random() % cells);
    particle = Particle{place(cell), place(cell / Deposit::side),
                        place(cell / Deposit::side / Deposit::side),
                        static_cast<float>(random() % 4) - 1.5F};
  }
  return particles;
}

template <class Space>
void time_particles(Harness& harness, Space const& space, bool ordered) {
  std::string const name = ordered ? "particles/ordered" : "particles/random";
  // One host thread is slow over random particles.
  int const host_bits = ordered ? 22 : 20;
  std::int64_t const usual = std::int64_t{1} << (Space::is_gpu ? 24 : host_bits);
  Case const problem{.name = name,
                     .series = name,
                     .size = harness.options().points > 0 ? harness.options().points : usual};
  if (!harness.wants(problem.name)) return;

  std::vector<Particle> const drawn = make_particles(problem.size, ordered);
  std::vector<double> expected(Deposit::values);
  for (Particle const& particle : drawn)
    Deposit::deposit(particle, Deposit::Plainly{expected.data()});
  Buffer const particles(space, drawn);
  Rows rows(space, std::move(expected));
  Deposit const functor{particles.data(), rows.target()};
  RangePolicy const range(space, 0, problem.size);
  for (ScatterHints hints : common_hints) {
    // With all threads, so that the rows show where Auto's estimates are wrong.
    if constexpr (!Space::is_gpu) {
      if (hints.method != SpreadMethod::Auto) hints.threads = space.concurrency();
    }
    rows.enter(range, hints, functor);
  }
  rows.enter(range, {.row = "berth/stated", .additions = Deposit::additions}, functor);
  if constexpr (!Space::is_gpu) {
    rows.enter(range, {.row = "berth/one-thread", .threads = 1}, functor);
    rows.enter("serial", [&] {
      for (Particle const& particle : drawn)
        Deposit::deposit(particle, Deposit::Plainly{functor.target});
    });
  }
  rows.enter("raw", [&] { raw_loop(space, problem.size, functor); });
  harness.compare(problem, rows.contenders());
}

}  // namespace

void run_scatter_suite(Harness& harness) {
  apps::on_space(harness.options().space, [&](auto const& space) {
    for (int const target_bits : {4, 10, 14, 18, 22, 25}) {
      for (int const item_bits : {12, 15, 18, 21, 24}) {
        time_scatter(harness, space, a_half, target_bits, item_bits);
      }
    }
    for (int const target_bits : {0, 4, 7, 10, 14}) {
      time_scatter(harness, space, a_tenth, target_bits, 24);
    }
    for (bool const ordered : {true, false}) time_particles(harness, space, ordered);
  });
}

}  // namespace berth::bench
