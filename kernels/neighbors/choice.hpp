// Chooses between a cell list and a tree, on the host.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <berth/kernels/neighbors/cell_list/layout.hpp>

namespace berth::detail::neighbors {

/// What an index is to hold, and what for.
struct Job {
  SearchUse use{};
  bool boxes = false;
  bool radii = false;
};

template <class Real>
struct Choice {
  SearchMethod method = SearchMethod::Bvh;
  std::string_view reason = "there are no points";
  CellLayout<Real> cells{};  ///< For a cell list.
};

/// Returns `use`, or throws Error for a negative or NaN number.
SearchUse checked_use(SearchUse const& use);

/// The method that a request fixes, if it does and that method can hold the primitives.
std::optional<SearchMethod> fixed_method(Job const& job, LaunchRequest const& request);

/// Says what became of the request's SearchMethod.
void report_method(Job const& job, LaunchPlan& plan);

template <class Real>
Choice<Real> choose(Job const& job, Sample<Real> const& sample, std::optional<SearchMethod> fixed);

/// Problems of one class share a measurement. It is empty where a cell list is out of the question,
/// and could take very long to time.
template <class Real>
std::string class_of(Job const& job, Sample<Real> const& sample);

}  // namespace berth::detail::neighbors
