#include "cli/tune/environment.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include <berth/core/error.hpp>
#include <berth/tools/hints/parse.hpp>
#include <berth/tools/profile/settings.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::apps::tuner {
namespace {

std::string shell_word(std::string_view text) {
  auto const plain = [](char each) {
    return (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z') ||
           (each >= '0' && each <= '9') ||
           std::string_view("_-+.,/:@").find(each) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  std::string word = "'";
  for (char const each : text) word += each == '\'' ? std::string("'\\''") : std::string(1, each);
  return word + "'";
}

}  // namespace

std::string variable_or_empty(char const* name) {
  char const* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string own_hints() {
  detail::ParsedRules const parsed = detail::parse_hints(variable_or_empty("BERTH_HINTS"));
  if (!parsed.complaints.empty()) {
    detail::fail("correct or unset BERTH_HINTS first: ", parsed.complaints.front());
  }
  std::string line;
  for (detail::Rule const& rule : parsed.rules) {
    std::string hints;
    for (detail::RuleHint const& hint : rule.hints) {
      if (hint.tuned || (rule.glob == "*" && hint.variant == "kokkos")) continue;
      hints.append(hints.empty() ? "" : ", ").append(hint.text);
    }
    if (hints.empty()) continue;
    if (rule.glob.find(';') != std::string::npos || rule.glob.find_first_of("@#") == 0) {
      detail::fail("the rule \"", detail::printable(rule.text),
                   "\" of BERTH_HINTS cannot be passed on to the program; in its name, write ? "
                   "for each ';' and for a leading '@' or '#'");
    }
    line.append(line.empty() ? "" : "; ").append(rule.glob).append(": ").append(hints);
  }
  return line;
}

bool is_one_of_several_ranks() {
  auto const rank = detail::profile::mpi_rank();
  if (!rank) return false;
  for (char const* const name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE",
                                 "PALS_LOCAL_SIZE", "FLUX_JOB_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (std::string const size = variable_or_empty(name); !size.empty()) return size != "1";
  }
  return *rank > 0;
}

std::string shell_line(Variables const& variables, std::vector<std::string> const& command) {
  std::string line;
  for (auto const& [name, value] : variables) line += name + "=" + shell_word(value) + " ";
  for (std::string const& word : command) line += shell_word(word) + " ";
  line.pop_back();
  return line;
}

}  // namespace berth::apps::tuner
