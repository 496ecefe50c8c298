// One call for histograms, without its types.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <berth/extend.hpp>
#include <berth/kernels/histogram/layout.hpp>

namespace berth {

struct alignas(8) GradientPair {
  float gradient = 0;
  float hessian = 0;

  friend bool operator==(GradientPair const&, GradientPair const&) = default;
};

struct alignas(16) GradientSum {
  double gradient = 0;
  double hessian = 0;

  friend bool operator==(GradientSum const&, GradientSum const&) = default;
};

namespace detail::histogram {

inline constexpr std::string_view row_noun = "the row";

/// The domain of a HistogramPolicy. A slot is a place in the list of rows.
struct Nodes {
  std::int32_t const* rows = nullptr;       ///< If null, each slot has the row of its own number.
  std::int64_t slots = 0;                   ///< In the list.
  std::span<std::int64_t const> offsets{};  ///< If empty, one node has all slots.

  [[nodiscard]] std::int64_t count() const { return offsets.empty() ? 1 : std::ssize(offsets) - 1; }

  /// The node's first slot. `count()` gives the last node's end.
  [[nodiscard]] std::int64_t start(std::int64_t node) const {
    return offsets.empty() ? node * slots : offsets[static_cast<std::size_t>(node)];
  }

  [[nodiscard]] std::int64_t size(std::int64_t node) const { return start(node + 1) - start(node); }
  [[nodiscard]] LaunchRequest request() const { return {.items = start(count()) - start(0)}; }

  /// The most rows that a node has.
  [[nodiscard]] std::int64_t largest() const;

  /// Throws Error unless the offsets rise, and stay within the list.
  void check() const;
};

/// What a kernel reads and writes.
struct Arrays {
  Layout matrix;
  std::int32_t const* rows;
  GradientPair const* gradients;
  GradientSum* sums;

  [[nodiscard]] BERTH_INLINE_FUNCTION std::int64_t row_in(std::int64_t slot) const {
    return rows != nullptr ? rows[slot] : slot;
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION bool has_row(std::int64_t row) const {
    return static_cast<std::uint64_t>(row) < static_cast<std::uint64_t>(matrix.rows);
  }
};

struct Job {
  /// Throws Error if the sizes do not fit each other.
  Job(std::string_view name, Nodes const& domain, Layout const& matrix,
      std::span<GradientPair const> gradients, std::span<GradientSum> sums);

  [[nodiscard]] std::int64_t size() const { return nodes.count() * arrays.matrix.total_bins; }

  /// The values that a row has, on average.
  [[nodiscard]] double row_length() const {
    return static_cast<double>(arrays.matrix.entries) /
           static_cast<double>(std::max<std::int64_t>(arrays.matrix.rows, 1));
  }

  [[noreturn]] void refuse_row(std::int64_t row) const;

  std::string_view label;
  Nodes nodes;
  Arrays arrays;
};

/// Makes the plan of a launch that does a job's work the plan of the job.
LaunchPlan as_plan_of_job(LaunchPlan plan, LaunchRequest const& asked, ScatterPlan const& scatter);

}  // namespace detail::histogram
}  // namespace berth
