#include <algorithm>
#include <bit>
#include <cmath>

#include <berth/kernels/neighbors/choice.hpp>

namespace berth::detail::neighbors {
namespace {

/// Points to a cell.
constexpr double very_crowded = 1000;

template <class Real>
double radius_of(Job const& job, Sample<Real> const& sample) {
  return std::max(job.use.radius, double{sample.summary.largest_radius});
}

template <class Real>
CellLayout<Real> cells_for(Job const& job, Sample<Real> const& sample) {
  double const radius = radius_of(job, sample);
  return lay_out_cells(
      sample, radius > 0 ? radius : side_holding(sample, std::max(job.use.nearest / 2, 4)));
}

/// Whether a search would mostly meet points that only share a slot with its own.
bool is_mostly_aliased(SlotCrowding const& crowding) {
  constexpr double beyond_noise = 16;
  return crowding.other_cells > beyond_noise + 2 * crowding.own_cell;
}

/// Cells are as large as the largest radius, so the others' searches meet the cube of the ratio
/// times the points. A tree's search is about four times as slow as a cell list's.
template <class Real>
bool radii_differ(Sample<Real> const& sample) {
  constexpr double largest_ratio = 1.6;
  return double{sample.summary.largest_radius} * sample.population >
         largest_ratio * double{sample.summary.radius_sum};
}

}  // namespace

SearchUse checked_use(SearchUse const& use) {
  check_is_radius(use.radius);
  extend::checked("the number of nearest points", use.nearest, 0);
  return use;
}

std::optional<SearchMethod> fixed_method(Job const& job, LaunchRequest const& request) {
  if (!request.search_method) return std::nullopt;
  SearchMethod const asked(*request.search_method);
  if (asked == SearchMethod::Auto || (job.boxes && asked == SearchMethod::CellList))
    return std::nullopt;
  return asked;
}

void report_method(Job const& job, LaunchPlan& plan) {
  auto const& asked = plan.request.search_method;
  if (!asked) return;
  extend::SettingOutcome outcome{Status::honoured, "the index is built so"};
  if (SearchMethod(*asked) == SearchMethod::Auto) {
    outcome.reason = "each build chooses, for its points";
  } else if (!fixed_method(job, plan.request)) {
    outcome = {Status::ignored, "only a tree holds boxes"};
  }
  extend::report(plan, extend::Setting::search_method, outcome);
}

template <class Real>
Choice<Real> choose(Job const& job, Sample<Real> const& sample, std::optional<SearchMethod> fixed) {
  if (sample.population == 0) return {.method = fixed.value_or(SearchMethod::Bvh)};
  if (fixed == SearchMethod::CellList) return {*fixed, "it was asked for", cells_for(job, sample)};
  if (fixed) return {.reason = "it was asked for"};
  if (job.boxes) return {.reason = "only a tree holds boxes"};
  if (job.use.nearest > 0) return {.reason = "a tree finds the nearest points at any density"};
  if (radius_of(job, sample) == 0) return {.reason = "no radius was stated"};
  if (radii_differ(sample))
    return {.reason = "the points' radii differ too much for one size of cell"};
  CellLayout<Real> const cells = cells_for(job, sample);
  if (is_mostly_aliased(cells.crowding)) {
    return {.reason = "too many points from distant cells would share a slot of the table"};
  }
  // A cell list passes over equal points in chunks, but only a tree can split up different ones.
  if (cells.crowding.own_cell - cells.crowding.same_place > very_crowded) {
    return {.reason = "a cell would hold thousands of points"};
  }
  return {SearchMethod::CellList, "the radius is known, and the cells tell the points apart",
          cells};
}

template <class Real>
std::string class_of(Job const& job, Sample<Real> const& sample) {
  if (job.boxes || sample.population == 0) return {};
  double const radius = radius_of(job, sample);
  if (radius == 0 && job.use.nearest == 0) return {};
  SlotCrowding const crowding = cells_for(job, sample).crowding;
  // Only a fixed radius makes each search as long in a tree, by the points that it finds.
  bool const uneven = job.use.nearest > 0 || radii_differ(sample);
  if (is_mostly_aliased(crowding) || (uneven && crowding.own_cell > very_crowded)) return {};

  // The steps are coarse, since the estimate is noisy, and a new class is measured anew.
  long const crowded = std::lround(std::log2(std::max(crowding.own_cell / 8, 1.0)) / 3);
  return "search among 2^" +
         std::to_string(std::bit_width(static_cast<unsigned>(sample.population))) + " points, " +
         std::to_string(sizeof(Real)) + " bytes, " + std::to_string(job.use.nearest) +
         " nearest, " + (job.radii ? "own radii, " : "") + (radius > 0 ? "" : "no radius, ") +
         "crowding 8^" + std::to_string(crowded);
}

template Choice<float> choose(Job const&, Sample<float> const&, std::optional<SearchMethod>);
template Choice<double> choose(Job const&, Sample<double> const&, std::optional<SearchMethod>);
template std::string class_of(Job const&, Sample<float> const&);
template std::string class_of(Job const&, Sample<double> const&);

}  // namespace berth::detail::neighbors
