#pragma once

#include <cstdint>
#include <span>

#include <berth/kernels/histogram/job.hpp>

namespace berth {

/// The nodes of a tree whose histograms one call of `gradient_histograms` makes.
template <class Space = DefaultSpace, class Properties = extend::NoProperties>
class HistogramPolicy : public extend::PolicyBase<Space, detail::histogram::Nodes, Properties> {
  using Base = extend::PolicyBase<Space, detail::histogram::Nodes, Properties>;

 public:
  template <class OtherSpace, class OtherTag, class OtherProperties>
  using rebind = HistogramPolicy<OtherSpace, OtherProperties>;

  using Base::Base;

  /// One node with the matrix's first `row_count` rows.
  template <Integer Count>
  HistogramPolicy(Space const& space, Count row_count)
      : Base(space, {nullptr, extend::checked("the number of rows", row_count, 0)}) {}

  /// Node `n` has the rows that `rows` lists from `node_offsets[n]` up to `node_offsets[n + 1]`.
  /// `rows` is in the space's memory, and `node_offsets` on the host. It copies neither.
  /// Throws Error if the offsets fall, or leave the list.
  HistogramPolicy(Space const& space, std::span<std::int32_t const> rows,
                  std::span<std::int64_t const> node_offsets)
      : Base(space, {rows.data(), std::ssize(rows), node_offsets}) {
    if (node_offsets.empty()) extend::fail("there must be one more node offset than nodes");
    this->domain().check();
  }

  [[nodiscard]] std::int64_t nodes() const { return this->domain().count(); }
};

}  // namespace berth
