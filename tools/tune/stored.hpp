// Tunings as the cache holds them, and as people read them.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <berth/backends/launch/place.hpp>
#include <berth/core/settings.hpp>
#include <berth/tools/tune/cache/store.hpp>
#include <berth/tools/tune/options.hpp>

namespace berth::detail {

/// The number of bits in `items`.
constexpr int size_class_of(std::int64_t items) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(items)));
}

/// `code` is any address in the executable or library that holds the kernel, and `plan` is the
/// default's. `more` is added to the description of the work.
CacheKey key_of(std::string_view name, Place const& place, void const* code, LaunchPlan const& plan,
                int box_rank, std::string_view kernel_name, std::string_view more = {});

/// As `find_tuning`. Failing that, it takes an entry whose key lacks only the kernel's name, as
/// those from before kernels had names do.
std::optional<CacheEntry> find_tuning_of_kernel(CacheKey const& key, FileAccess access,
                                                std::span<std::string const> searches = {});

NamedNumbers named(Settings const& settings);

/// None if a name is unknown, or a value out of range.
std::optional<Settings> settings_named(NamedNumbers const& numbers);

/// Such as "BlockSize 128, unroll 4", or "default".
std::string describe(Settings const& settings, Parameters const& parameters = {});

/// The time of a launch of some size.
struct Reading {
  std::int64_t items = 0;
  double seconds = 0;
};

/// 1 if `now` is clearly slower than `then` lets one expect, -1 if it is clearly faster, and else
/// 0. Time may grow with the items, up to in proportion. `slack` is in seconds.
int deviation(Reading const& then, Reading const& now, double slack = 0);

/// Counts the results that `tune` has stored, so that Tuned launches know when to look again.
std::uint64_t tunings_stored();
void count_stored_tuning();

}  // namespace berth::detail
