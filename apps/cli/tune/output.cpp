#include "cli/tune/output.hpp"

#include <algorithm>
#include <cstddef>
#include <deque>
#include <fstream>
#include <string_view>

#include <berth/tools/tune/cache/escape.hpp>

namespace berth::apps::tuner {

std::string last_output(std::string const& file) {
  constexpr std::streamoff most_bytes = 16 << 10;
  constexpr std::size_t most_lines = 40;
  std::ifstream in(file, std::ios::ate);
  std::streamoff const size = in.tellg();
  in.seekg(std::max<std::streamoff>(size - most_bytes, 0));
  std::deque<std::string> lines;
  for (std::string line; std::getline(in, line);) {
    std::ranges::replace(line, '\t', ' ');
    lines.push_back(detail::printable(line));
    if (lines.size() > most_lines) lines.pop_front();
  }
  std::string text;
  for (std::string const& line : lines) text.append("\n  ").append(line);
  return text;
}

std::vector<std::string> warnings_in_output(std::string const& file) {
  constexpr std::string_view prefix = "berth: ";
  constexpr std::size_t most_warnings = 5;
  std::vector<std::string> warnings;
  std::ifstream in(file);
  for (std::string line; warnings.size() < most_warnings && std::getline(in, line);) {
    if (!line.starts_with(prefix)) continue;
    line = detail::printable(line);
    if (std::ranges::count(warnings, line) == 0) warnings.push_back(line);
  }
  return warnings;
}

}  // namespace berth::apps::tuner
