// How a setting, which is one number, is read from a request and written to it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include <berth/core/request.hpp>

namespace berth::detail {

/// The value of a setting that is not made.
inline constexpr std::int64_t unset = -1;

struct RequestField {
  std::int64_t (*get)(LaunchRequest const&);
  void (*set)(LaunchRequest&, std::int64_t);
};

template <class Field>
inline constexpr RequestField field_of{&Field::get, &Field::set};

/// A number or a flag that is 0 unless it is asked for.
template <auto member>
struct PlainField {
  static constexpr std::int64_t get(LaunchRequest const& request) {
    return request.*member != 0 ? std::int64_t{request.*member} : unset;
  }
  static constexpr void set(LaunchRequest& request, std::int64_t value) {
    request.*member = static_cast<std::remove_reference_t<decltype(request.*member)>>(value);
  }
};

struct SpreadMethodField {
  static constexpr std::int64_t get(LaunchRequest const& request) {
    return request.spread.method ? static_cast<std::int64_t>(*request.spread.method) : unset;
  }
  static constexpr void set(LaunchRequest& request, std::int64_t value) {
    request.spread.method = std::optional(static_cast<Method>(value));
  }
};

struct SearchMethodField {
  static constexpr std::int64_t get(LaunchRequest const& request) {
    return request.search_method ? static_cast<std::int64_t>(*request.search_method) : unset;
  }
  static constexpr void set(LaunchRequest& request, std::int64_t value) {
    request.search_method = std::optional(static_cast<SearchStructure>(value));
  }
};

/// The first side starts a new tile.
template <std::size_t axis>
struct TileField {
  static constexpr std::int64_t get(LaunchRequest const& request) {
    auto const& tile = request.spread.tile;
    return tile && *tile != std::array<int, 3>{} ? (*tile)[axis] : unset;
  }
  static constexpr void set(LaunchRequest& request, std::int64_t value) {
    auto tile = axis > 0 && request.spread.tile ? *request.spread.tile : std::array<int, 3>{};
    tile[axis] = static_cast<int>(value);
    request.spread.tile = std::optional(tile);
  }
};

struct SubproblemField {
  static constexpr std::int64_t get(LaunchRequest const& request) {
    return request.spread.subproblem_size > 0 ? request.spread.subproblem_size : unset;
  }
  static constexpr void set(LaunchRequest& request, std::int64_t value) {
    request.spread.subproblem_size = static_cast<int>(value);
  }
};

struct OccupancyField {
  static constexpr std::int64_t get(LaunchRequest const& request) {
    return request.occupancy_percent ? *request.occupancy_percent : unset;
  }
  static constexpr void set(LaunchRequest& request, std::int64_t value) {
    request.occupancy_percent = std::optional(static_cast<int>(value));
    request.maximize_occupancy = false;
  }
};

struct MaximizeField {
  static constexpr std::int64_t get(LaunchRequest const& request) {
    return request.maximize_occupancy && !request.occupancy_percent ? 1 : unset;
  }
  static constexpr void set(LaunchRequest& request, std::int64_t /*value*/) {
    request.occupancy_percent = std::optional<int>();
    request.maximize_occupancy = true;
  }
};

/// A new schedule does not inherit the chunk.
struct DynamicField {
  static constexpr std::int64_t get(LaunchRequest const& request) {
    if (request.schedule == ScheduleKind::unspecified) return unset;
    return request.schedule == ScheduleKind::dynamic ? 1 : 0;
  }
  static constexpr void set(LaunchRequest& request, std::int64_t value) {
    request.schedule = value > 0 ? ScheduleKind::dynamic : ScheduleKind::fixed;
    request.chunk = 0;
  }
};

struct ChunkField : PlainField<&LaunchRequest::chunk> {
  static constexpr std::int64_t get(LaunchRequest const& request) {
    return request.schedule != ScheduleKind::unspecified ? request.chunk : PlainField::get(request);
  }
};

/// 1 for Deterministic, and 2 for its AnyOrder.
struct DeterministicField {
  static constexpr std::int64_t get(LaunchRequest const& request) {
    if (!request.deterministic) return unset;
    return request.any_order ? 2 : 1;
  }
  static constexpr void set(LaunchRequest& request, std::int64_t value) {
    request.deterministic = value > 0;
    request.any_order = value > 1;
  }
};

struct OverlapField {
  static constexpr std::int64_t get(LaunchRequest const& request) {
    return request.overlap ? std::int64_t{*request.overlap} : unset;
  }
  static constexpr void set(LaunchRequest& request, std::int64_t value) {
    request.overlap = std::optional(value > 0);
  }
};

struct MemoryCapField {
  static constexpr std::int64_t get(LaunchRequest const& request) {
    return request.memory_cap.value_or(unset);
  }
  static constexpr void set(LaunchRequest& request, std::int64_t value) {
    request.memory_cap = std::optional(value);
  }
};

}  // namespace berth::detail
