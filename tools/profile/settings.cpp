#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <initializer_list>

#include <berth/tools/profile/settings.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail::profile {
namespace {

std::string_view without_blanks(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  auto const first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

bool is_any_of(std::string_view word, std::initializer_list<std::string_view> names) {
  auto const lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : int{c}; };
  return std::ranges::any_of(names, [&](std::string_view name) {
    return std::ranges::equal(word, name, {}, lower, lower);
  });
}

/// Returns whether it is understood.
bool read_part(std::string_view part, ProfileSettings& settings) {
  auto const equals = part.find('=');
  bool const bare = equals == std::string_view::npos;
  std::string_view const word = without_blanks(part.substr(0, equals));
  std::string_view const file = bare ? "" : without_blanks(part.substr(equals + 1));
  if (!bare && file.empty()) return false;
  if (is_any_of(word, {"summary"})) {
    settings.summary = file;
  } else if (is_any_of(word, {"json"})) {
    settings.json = bare ? "berth-profile.json" : file;
  } else if (is_any_of(word, {"trace"})) {
    settings.trace = bare ? "berth-trace.json" : file;
  } else if (is_any_of(part, {"every"})) {
    settings.every = true;
  } else {
    return is_any_of(part, {"1", "on", "true", "yes"});
  }
  return true;
}

std::optional<int> count_in_environment(char const* name) {
  char const* const value = std::getenv(name);
  if (value == nullptr) return std::nullopt;
  std::string_view const text = value;
  int number = 0;
  auto const [end, error] = std::from_chars(value, value + text.size(), number);
  if (error != std::errc{} || end != value + text.size() || number < 0) return std::nullopt;
  return number;
}

}  // namespace

ProfileSettings parse_profile_settings(std::string_view value) {
  if (is_any_of(without_blanks(value), {"", "0", "off", "false", "no"})) return {};
  ProfileSettings settings{.on = true};
  while (!value.empty()) {
    std::size_t const length = std::min(value.find(','), value.size());
    std::string_view const part = without_blanks(value.substr(0, length));
    value.remove_prefix(std::min(length + 1, value.size()));
    if (part.empty() || read_part(part, settings)) continue;
    settings.complaints.push_back(
        "'" + printable(part) +
        "' is not understood, and is left out. Give 0, 1, or any of summary[=FILE], json[=FILE], "
        "trace[=FILE] and every, with commas between them");
  }
  return settings;
}

std::optional<int> mpi_rank() {
  for (char const* const name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                 "MV2_COMM_WORLD_RANK", "PALS_RANKID", "FLUX_TASK_RANK"}) {
    if (auto const rank = count_in_environment(name)) return rank;
  }
  // Slurm also gives a batch script a rank, but only srun starts a step.
  if (!count_in_environment("SLURM_STEP_NUM_TASKS")) return std::nullopt;
  return count_in_environment("SLURM_PROCID");
}

std::string file_for_process(std::string_view pattern, std::optional<int> rank, int process) {
  std::string file;
  bool ranked = false;
  for (; !pattern.empty(); pattern.remove_prefix(1)) {
    bool const for_rank = pattern.starts_with("%r");
    if (for_rank || pattern.starts_with("%p")) {
      file += std::to_string(for_rank ? rank.value_or(0) : process);
      ranked = ranked || for_rank;
      pattern.remove_prefix(1);
    } else {
      file += pattern.front();
    }
  }
  bool const device = file.starts_with("/dev/") && !file.starts_with("/dev/shm/");
  if (!rank || ranked || device || file.empty() || file.ends_with('/')) return file;
  std::size_t const name = file.rfind('/') + 1;  // 0 without a folder.
  std::size_t const dot = file.rfind('.');
  bool const has_extension = dot != std::string::npos && dot > name;
  return file.insert(has_extension ? dot : file.size(), ".rank" + std::to_string(*rank));
}

}  // namespace berth::detail::profile
