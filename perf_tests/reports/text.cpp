#include "reports/text.hpp"

#include <algorithm>
#include <ostream>

#include <fmt/core.h>

namespace berth::bench {

std::string join(std::vector<std::string> const& parts, std::string_view between) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) text.append(i > 0 ? between : "").append(parts[i]);
  return text;
}

std::string join_said(std::vector<std::string> parts, std::string_view between) {
  std::erase(parts, "");
  return join(parts, between);
}

std::string describe(Versions const& versions) {
  std::vector<std::string> parts;
  for (auto const& [name, version] : versions) parts.push_back(join_said({name, version}, " "));
  return join(parts, ", ");
}

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return text;
}

void write_columns(std::ostream& out, std::string_view alignment,
                   std::vector<std::vector<std::string>> const& lines) {
  constexpr std::size_t widest = 60;  // One long label must not widen every line.
  std::vector<std::size_t> widths(alignment.size());
  for (auto const& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      widths.at(i) = std::max(widths.at(i), std::min(line[i].size(), widest));
    }
  }
  for (auto const& line : lines) {
    std::string text;
    for (std::size_t i = 0; i < line.size(); ++i) {
      text += alignment[i] == '<' ? fmt::format("{:<{}}  ", printable(line[i]), widths[i])
                                  : fmt::format("{:>{}}  ", printable(line[i]), widths[i]);
    }
    out << text.substr(0, text.find_last_not_of(' ') + 1) << '\n';
  }
}

}  // namespace berth::bench
