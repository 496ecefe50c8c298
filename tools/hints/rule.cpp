#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <berth/core/error.hpp>
#include <berth/tools/hints/rule.hpp>
#include <berth/tools/hints/text.hpp>

namespace berth::detail {
namespace {

constexpr std::string_view tuned_hint = "tuned";
constexpr std::string_view kokkos_hint = "kokkos";

SettingRow const* find_setting(std::string_view name) {
  auto const* const row = std::ranges::find(setting_table, name, &SettingRow::name);
  return row == setting_table.end() ? nullptr : row;
}

void add_to_list(std::string& list, std::string_view item) {
  list.append(list.empty() ? "" : ", ").append(item);
}

std::string run_time_setting_names() {
  std::string names;
  for (auto const& row : setting_table) {
    if (row.run_time) add_to_list(names, row.name);
  }
  return names;
}

/// The value's name if it has one and is no flag, or else its number.
std::string value_text(SettingRow const& row, std::int64_t value) {
  auto const index = static_cast<std::size_t>(value);
  return row.most > 1 && index < row.value_names.size() ? std::string(row.value_names[index])
                                                        : std::to_string(value);
}

std::string allowed_values(SettingRow const& row) {
  if (row.least == row.most) return std::to_string(row.least);
  auto const range = "from " + std::to_string(row.least) + " to " + std::to_string(row.most);
  std::string names;
  for (auto value = row.least; value <= row.most && value < std::ssize(row.value_names); ++value) {
    add_to_list(names, value_text(row, value));
  }
  return names.empty() ? range : range + ", or one of " + names;
}

std::int64_t parse_value(SettingRow const& row, std::string_view text) {
  std::int64_t value = std::ranges::find(row.value_names, text) - row.value_names.begin();
  bool fits = true;
  if (value == std::ssize(row.value_names)) {
    auto digits = text;
    if (row.setting == Setting::occupancy && digits.ends_with('%')) digits.remove_suffix(1);
    auto const [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error == std::errc::invalid_argument || end != digits.data() + digits.size()) {
      fail(quoted_excerpt(text), " is not a whole number: ", row.name, " must be ",
           allowed_values(row));
    }
    fits = error == std::errc();
  }
  if (!fits || value < row.least || value > row.most) {
    fail(quoted_excerpt(text), " is out of range: ", row.name, " must be ", allowed_values(row));
  }
  return value;
}

RuleHint& hint_for(Setting group, std::vector<RuleHint>& hints) {
  auto const found = std::ranges::find(hints, group, &RuleHint::group);
  return found != hints.end() ? *found : hints.emplace_back(RuleHint{.text = {}, .group = group});
}

void add_variant(std::string_view name, std::vector<RuleHint>& hints) {
  if (name.find_first_of(" \t=") != std::string_view::npos || printable(name) != name) {
    fail(quoted_excerpt(name), " is not the name of a variant");
  }
  hint_for(Setting::variant, hints).variant = name;
}

void add_setting(std::string_view name, std::string_view value, std::vector<RuleHint>& hints) {
  if (name == tuned_hint || name == kokkos_hint) fail(name, " takes no value");
  auto const* const row = find_setting(name);
  if (row == nullptr) {
    fail("unknown setting ", quoted_excerpt(name),
         ": a hint is tuned, kokkos, or SETTING=VALUE for one of ", run_time_setting_names());
  }
  if (!row->run_time)
    fail(name, " is fixed at compile time: use ", row->property, " in the source");
  if (value.empty()) fail(name, " has no value: write ", name, "=VALUE");
  if (row->setting == Setting::variant) {
    add_variant(value, hints);
    return;
  }
  auto& settings = hint_for(row->group, hints).settings;
  if (row->group == Setting::occupancy) settings = Settings();  // Its settings exclude each other.
  settings.set(row->setting, parse_value(*row, value));
}

void add_hint(std::string_view hint, std::vector<RuleHint>& hints) {
  if (hint.empty()) fail("a comma must stand between two hints");
  if (hint == tuned_hint) {
    hint_for(Setting::none, hints).tuned = true;
  } else if (hint == kokkos_hint) {
    add_variant(hint, hints);
  } else {
    auto const name = take_until(hint, "=");
    add_setting(name, without_blanks(hint), hints);
  }
}

std::string normalised_text(RuleHint const& hint) {
  if (hint.tuned) return std::string(tuned_hint);
  if (!hint.variant.empty())
    return hint.variant == kokkos_hint ? hint.variant : "variant=" + hint.variant;
  return as_hints(hint.settings);
}

void add_implied_settings(RuleHint& hint) {
  auto const unless_given = [&](Setting setting, std::int64_t value) {
    if (row_of(setting).group == hint.group && !hint.settings.has(setting))
      hint.settings.set(setting, value);
  };
  unless_given(Setting::dynamic, 1);
  for (auto const side : {Setting::tile_x, Setting::tile_y, Setting::tile_z}) unless_given(side, 0);
}

}  // namespace

std::string as_hints(Settings const& settings) {
  std::string text;
  for (auto const& row : setting_table) {
    if (!settings.has(row.setting)) continue;
    add_to_list(text, std::string(row.name) + "=" + value_text(row, settings[row.setting]));
  }
  return text;
}

bool starts_with_hint(std::string_view text) {
  auto first = take_until(text, ",");
  return first == tuned_hint || first == kokkos_hint ||
         (first.find('=') != std::string_view::npos &&
          find_setting(take_until(first, "=")) != nullptr);
}

Rule parse_rule(std::string_view text) {
  auto hints = without_blanks(text);
  Rule rule{.text = std::string(hints), .glob = "*", .hints = {}};
  if (auto const colon = hints.rfind(':'); colon != std::string_view::npos) {
    rule.glob = without_blanks(hints.substr(0, colon));
    hints.remove_prefix(colon + 1);
    if (rule.glob.empty())
      fail("the glob before its colon is empty: for every launch, write * or no colon");
  }
  if (hints.empty()) fail("it has no hints");
  if (hints.ends_with(',')) fail("it ends in a comma: a rule must be on one line");
  while (!hints.empty()) add_hint(take_until(hints, ","), rule.hints);
  for (auto& hint : rule.hints) {
    hint.text = normalised_text(hint);
    add_implied_settings(hint);
  }
  return rule;
}

}  // namespace berth::detail
