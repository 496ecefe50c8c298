// Neighbour lists in compressed sparse row form.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>
#include <span>

#include <berth/kernels/neighbors/search_index.hpp>

namespace berth {
namespace detail::neighbors {

/// The points that a row leaves out.
enum class Omitted : std::uint8_t { none, own, own_and_lower };

/// Without `indices` it counts each row into `offsets`, and with them it fills the rows.
template <class Around>
struct ListNeighbors {
  Around around;
  Omitted omitted;
  std::int64_t* offsets;
  int* indices;

  BERTH_INLINE_FUNCTION void operator()(std::int64_t item) const {
    auto const query = around.queries[item];
    if (query.number < 0) return;
    int const least = omitted == Omitted::own_and_lower ? query.number : 0;
    int const own = omitted == Omitted::none ? -1 : query.number;
    int* const row = indices != nullptr ? indices + offsets[query.number] : nullptr;
    int count = 0;
    around.search(item, query, [&](auto const& neighbor) {
      if (neighbor.index >= least && neighbor.index != own) {
        if (row != nullptr) row[count] = neighbor.index;
        ++count;
      }
      return true;
    });
    if (row == nullptr) offsets[query.number] = count;
  }
};

/// Replaces each count by the sum of those before it.
struct SumCounts {
  std::int64_t* counts;

  BERTH_FUNCTION void operator()(int i, std::int64_t& sum, bool final) const {
    std::int64_t const count = counts[i];
    if (final) counts[i] = sum;
    sum += count;
  }
};

}  // namespace detail::neighbors

/// The neighbours of query `q` are `indices()[offsets()[q]]` up to, but without,
/// `indices()[offsets()[q + 1]]`, in no particular order. It keeps its memory from build to build.
template <ExecutionSpace Space = DefaultSpace>
class NeighborList {
 public:
  /// A build that needs more than `max_entries` indices throws Error before it allocates them.
  explicit NeighborList(Space const& space = {},
                        std::int64_t max_entries = std::numeric_limits<std::int64_t>::max())
      : offsets_(space, 1), indices_(space, 0), max_entries_(max_entries) {}

  /// Lists the points within the radius of each query. Among the index's own points, none is its
  /// own neighbour. `policy` is a RangePolicy over the queries, as for any search; those that it
  /// does not cover get no neighbours. It waits once, for the number of entries.
  /// Throws Error, and is then empty, if they do not fit into memory.
  template <Policy P, class Real, class Boundary, SearchRadius<Real> Radius>
    requires std::same_as<typename P::execution_space, Space>
  void build(P const& policy, SearchIndex<Space, Real, Boundary> const& index,
             std::type_identity_t<QueryPoints<Real>> const& queries, Radius const& radius) {
    fill(policy, index.neighborhoods(queries, radius),
         index.are_own(queries) ? Omitted::own : Omitted::none);
  }

  /// The same for the index's own points, but with each pair once, in the row of its lower index.
  template <Policy P, class Real, class Boundary, SearchRadius<Real> Radius>
    requires std::same_as<typename P::execution_space, Space> &&
             (!std::convertible_to<Radius const&, std::span<Real const>>)
  void build_half(P const& policy, SearchIndex<Space, Real, Boundary> const& index,
                  Radius const& radius) {
    fill(policy, index.neighborhoods(index.own_points(), radius), Omitted::own_and_lower);
  }

  /// One more than there are queries.
  [[nodiscard]] std::span<std::int64_t const> offsets() const {
    return offsets_.span().first(rows_ + 1);
  }
  [[nodiscard]] std::span<int const> indices() const {
    return indices_.span().first(static_cast<std::size_t>(entries_));
  }

 private:
  using Omitted = detail::neighbors::Omitted;

  template <class P, class Around>
  void fill(P const& policy, Around const& around, Omitted omitted) {
    Space const& space = policy.space();
    std::size_t const rows = around.queries.size();
    rows_ = 0;
    entries_ = 0;
    // Not `grow`, which frees first: if this fails, the empty list still needs its one offset.
    if (offsets_.size() <= rows)
      offsets_ = Buffer<std::int64_t, Space>(space, std::max(rows + 1, offsets_.size() / 4 * 5),
                                             Uninitialized{});
    extend::fill_zero(space, offsets_.span().first(rows + 1));
    detail::neighbors::ListNeighbors<Around> search{around, omitted, offsets_.data(), nullptr};
    parallel_for("berth::neighbor_list::count", policy, search);
    std::int64_t entries = 0;
    parallel_scan("berth::neighbor_list::sum", RangePolicy(space, 0, static_cast<int>(rows) + 1),
                  detail::neighbors::SumCounts{offsets_.data()}, entries);
    make_room(entries);
    search.indices = indices_.data();
    if (entries > 0) parallel_for("berth::neighbor_list::fill", policy, search);
    rows_ = rows;
    entries_ = entries;
  }

  void make_room(std::int64_t entries) {
    if (entries > max_entries_) {
      extend::fail("the neighbour list needs ", entries, " entries, but may have at most ",
                   max_entries_);
    }
    try {
      detail::buffers::grow(indices_, entries);
    } catch (Error const& error) {
      extend::fail("the neighbour list's ", entries,
                   " entries do not fit into memory: ", error.what());
    }
  }

  Buffer<std::int64_t, Space> offsets_;
  Buffer<int, Space> indices_;
  std::int64_t max_entries_;
  std::size_t rows_ = 0;
  std::int64_t entries_ = 0;
};

}  // namespace berth
