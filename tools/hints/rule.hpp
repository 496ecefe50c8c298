// A rule of BERTH_HINTS: hints for the launches whose names match a glob.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <berth/core/settings.hpp>

namespace berth::detail {

/// What a launch takes or ignores as a whole: `tuned`, a variant, or one group of settings.
struct RuleHint {
  std::string text;  ///< Normalised, such as "thread_count=1", "kokkos" or "tile_x=16, tile_y=4".
  Setting group{};   ///< From `setting_table`. It is `Setting::none` if `tuned`.
  Settings settings{};
  bool tuned = false;
  std::string variant{};  ///< A name, since each operation numbers its variants in its own way.
};

struct Rule {
  std::string text;             ///< As the user wrote it, trimmed.
  std::string glob;             ///< "*" if it has none.
  std::vector<RuleHint> hints;  ///< At least one, and at most one for each group.
};

/// Reads `[GLOB:] HINT, HINT...`, split at its last colon. Throws an Error with the cause alone.
Rule parse_rule(std::string_view text);

/// Such as "occupancy=25, block_size=128". A variant is given by its number.
std::string as_hints(Settings const& settings);

/// Whether `text` begins with a known hint, whatever its value.
bool starts_with_hint(std::string_view text);

}  // namespace berth::detail
