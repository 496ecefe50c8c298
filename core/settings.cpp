#include <algorithm>
#include <bit>
#include <utility>

#include <berth/core/settings.hpp>
#include <berth/core/support/hash.hpp>

namespace berth::detail {
namespace {

static_assert(std::ranges::all_of(setting_table,
                                  [](SettingRow const& row) {
                                    return &row == &row_of(row.setting) && !row.name.empty();
                                  }),
              "each Setting needs a row, in the order of the enumeration");

/// Calls `visit` with each row. Unlike a loop, it lets the compiler inline the rows' fields.
template <class Visit>
[[gnu::always_inline]] inline void for_each_row(Visit const& visit) {
  [&]<std::size_t... rows>(std::index_sequence<rows...>) {
    (visit(std::integral_constant<Setting, static_cast<Setting>(rows)>{}), ...);
  }(std::make_index_sequence<setting_count>{});
}

}  // namespace

bool makes(LaunchRequest const& request, Setting group) {
  return std::ranges::any_of(setting_table, [&](SettingRow const& row) {
    return row.group == group && row.field.get(request) != unset;
  });
}

bool same(Setting group, LaunchRequest const& a, LaunchRequest const& b) {
  return std::ranges::all_of(setting_table, [&](SettingRow const& row) {
    return row.group != group || row.field.get(a) == row.field.get(b);
  });
}

void copy_launch_settings(LaunchRequest const& from, LaunchRequest& to) {
  for_each_row([&](auto setting) {
    constexpr SettingRow row = row_of(setting);
    if constexpr (passed_to_parts(row)) {
      if (std::int64_t const value = row.field.get(from); value != unset) row.field.set(to, value);
    }
  });
}

std::size_t hash_of(LaunchRequest const& request) {
  return [&]<std::size_t... rows>(std::index_sequence<rows...>) {
    return mixed_hash(request.dynamic_shared, request.favoured_block_size, request.team_size,
                      request.vector_length, request.shared_per_member, request.value_bytes,
                      request.scatter.size, request.learning, request.collectives,
                      request.level1_per_team + request.level1_per_member,
                      setting_table[rows].field.get(request)...);
  }(std::make_index_sequence<setting_count>{});
}

Settings::Settings(LaunchRequest const& request) {
  for (SettingRow const& row : setting_table) {
    std::int64_t const value = row.field.get(request);
    if (row.run_time && value >= row.least) set(row.setting, value);
  }
}

Settings& Settings::clear(Setting group) {
  for (SettingRow const& row : setting_table) {
    if (row.group == group) set(row.setting, unset);
  }
  return *this;
}

void Settings::apply_each(LaunchRequest& request) const {
  for (std::uint32_t left = made_; left != 0; left &= left - 1) {
    auto const row = static_cast<std::size_t>(std::countr_zero(left));
    setting_table[row].field.set(request, values_[row]);
  }
}

}  // namespace berth::detail
