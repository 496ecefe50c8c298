// Reads the value of BERTH_HINTS: a list of rules, or the name of a file of them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <berth/tools/hints/rule.hpp>

namespace berth::detail {

/// Past either of these limits, no rule is taken.
inline constexpr std::size_t max_hints_bytes = std::size_t{1} << 20;
inline constexpr std::size_t max_hint_rules = 10'000;

/// One more complaint counts the bad rules after these.
inline constexpr std::size_t max_hint_complaints = 20;

struct ParsedRules {
  std::vector<Rule> rules;
  std::vector<std::string> complaints;  ///< Printable lines, which do not name the variable.
};

/// Reads rules that are separated by ';' or line ends, or for "@FILE", that file's rules. A line
/// that starts with '#' is a comment. A bad rule is left out with a complaint, and the others stay.
ParsedRules parse_hints(std::string_view value);

}  // namespace berth::detail
