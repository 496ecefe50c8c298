// Berth's plan for a problem of the spread suite, whatever its precision and dimensions.
#pragma once

#include <array>
#include <complex>
#include <memory>
#include <span>

#include <berth/spread.hpp>

#include "suites/spread/spread_problems.hpp"

namespace berth::bench {

struct SpreadHints {
  SpreadMethod method{};
  bool deterministic = false;
};

class BerthSpreading : public Spreading {
 public:
  [[nodiscard]] virtual SpreadReport report() const = 0;
};

template <class Space, class Real, std::size_t... Axes>
class TypedSpreading final : public BerthSpreading {
  using Value = std::complex<Real>;

 public:
  TypedSpreading(Space const& space, SpreadProblem const& problem, bool interpolates,
                 SpreadHints hints)
      : plan_(plan_for(space, problem, hints)),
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
  using Plan = SpreadPlan<Value, sizeof...(Axes), Space>;

  static Plan plan_for(Space const& space, SpreadProblem const& problem, SpreadHints hints) {
    auto const policy =
        prefer(SpreadPolicy(space, Axis::periodic(problem.nodes + 0 * int{Axes})...), hints.method);
    ExpSemicircle<Real> const window(problem.tolerance());
    return hints.deterministic ? Plan(prefer(policy, Deterministic{}), window)
                               : Plan(policy, window);
  }

  Plan plan_;
  std::size_t points_;
  bool interpolates_;
};

template <class Real, class Space, class... More>
std::unique_ptr<BerthSpreading> make_typed_spreading(Space const& space,
                                                     SpreadProblem const& problem, More... more) {
  switch (problem.dimensions) {
    case 1: return std::make_unique<TypedSpreading<Space, Real, 0>>(space, problem, more...);
    case 2: return std::make_unique<TypedSpreading<Space, Real, 0, 1>>(space, problem, more...);
    default: return std::make_unique<TypedSpreading<Space, Real, 0, 1, 2>>(space, problem, more...);
  }
}

template <class Space>
std::unique_ptr<BerthSpreading> make_berth(Space const& space, SpreadProblem const& problem,
                                           bool interpolates, SpreadHints hints) {
  return problem.single ? make_typed_spreading<float>(space, problem, interpolates, hints)
                        : make_typed_spreading<double>(space, problem, interpolates, hints);
}

}  // namespace berth::bench
