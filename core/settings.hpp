// The settings of a launch that a tuner may turn.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <berth/core/request.hpp>

namespace berth::detail {

enum class Knob : std::uint8_t {
  occupancy,
  maximize_occupancy,
  block_size,
  items_per_thread,
  dynamic,
  chunk,
  thread_count,
  spread_method,
  tile_x,
  tile_y,
  tile_z,
  subproblem_size,
  memory_cap  // It stays the last.
};

inline constexpr std::size_t knob_count = static_cast<std::size_t>(Knob::memory_cap) + 1;

/// A value for some of the knobs. Since a property does nothing but edit a request, this stands for
/// any properties, a user's too, and can be stored.
class Settings {
 public:
  constexpr Settings() { values_.fill(unset); }

  /// The settings that `request` makes.
  constexpr explicit Settings(LaunchRequest const& request) : Settings() {
    auto const take = [&](Knob knob, int value) {
      if (value > 0) set(knob, value);
    };
    if (request.occupancy_percent) set(Knob::occupancy, *request.occupancy_percent);
    take(Knob::maximize_occupancy, request.maximize_occupancy ? 1 : 0);
    take(Knob::block_size, request.block_size);
    take(Knob::items_per_thread, request.items_per_thread);
    if (request.schedule != ScheduleKind::unspecified) {
      set(Knob::dynamic, request.schedule == ScheduleKind::dynamic ? 1 : 0);
      set(Knob::chunk, request.chunk);
    }
    take(Knob::chunk, request.chunk);
    take(Knob::thread_count, request.thread_count);
    take(Knob::spread_method, static_cast<int>(request.spread.method.value_or(Method::automatic)));
    if (auto const cells = request.spread.tile.value_or(Cells{}); cells != Cells{}) {
      set(Knob::tile_x, cells[0]).set(Knob::tile_y, cells[1]).set(Knob::tile_z, cells[2]);
    }
    take(Knob::subproblem_size, request.spread.subproblem_size);
    if (request.memory_cap) set(Knob::memory_cap, *request.memory_cap);
  }

  [[nodiscard]] constexpr bool has(Knob knob) const { return (*this)[knob] != unset; }
  /// Negative if it has no value.
  constexpr std::int64_t operator[](Knob knob) const {
    return knob == Knob::memory_cap ? memory_cap_ : values_[static_cast<std::size_t>(knob)];
  }

  /// A negative value leaves the knob without one.
  constexpr Settings& set(Knob knob, std::int64_t value) {
    if (value < 0) value = unset;
    if (knob == Knob::memory_cap) {
      memory_cap_ = value;
    } else {
      values_[static_cast<std::size_t>(knob)] = static_cast<int>(value);
    }
    return *this;
  }

  /// 0 for an axis that it leaves open.
  [[nodiscard]] constexpr std::array<int, 3> tile() const {
    return {or_zero(Knob::tile_x), or_zero(Knob::tile_y), or_zero(Knob::tile_z)};
  }

  constexpr void apply(LaunchRequest& request) const {
    if (has(Knob::occupancy) || has(Knob::maximize_occupancy)) {
      request.maximize_occupancy = !has(Knob::occupancy);
      request.occupancy_percent =
          has(Knob::occupancy) ? std::optional(or_zero(Knob::occupancy)) : std::optional<int>();
    }
    if (has(Knob::block_size)) request.block_size = or_zero(Knob::block_size);
    if (has(Knob::items_per_thread)) request.items_per_thread = or_zero(Knob::items_per_thread);
    if (has(Knob::dynamic)) {
      request.schedule = (*this)[Knob::dynamic] > 0 ? ScheduleKind::dynamic : ScheduleKind::fixed;
    }
    if (has(Knob::dynamic) || has(Knob::chunk)) request.chunk = or_zero(Knob::chunk);
    if (has(Knob::thread_count)) request.thread_count = or_zero(Knob::thread_count);
    if (has(Knob::spread_method)) {
      request.spread.method = std::optional(static_cast<Method>((*this)[Knob::spread_method]));
    }
    if (has(Knob::tile_x)) request.spread.tile = std::optional(tile());
    if (has(Knob::subproblem_size)) request.spread.subproblem_size = or_zero(Knob::subproblem_size);
    if (has(Knob::memory_cap)) request.memory_cap = std::optional((*this)[Knob::memory_cap]);
  }

  friend constexpr bool operator==(Settings const&, Settings const&) = default;

 private:
  using Cells = std::array<int, 3>;
  static constexpr int unset = -1;

  [[nodiscard]] constexpr int or_zero(Knob knob) const {
    return has(knob) ? static_cast<int>((*this)[knob]) : 0;
  }

  // Only the memory cap can be too large for an int. Each Tuned launch copies all of this.
  std::array<int, knob_count - 1> values_{};
  std::int64_t memory_cap_ = unset;
};

}  // namespace berth::detail
