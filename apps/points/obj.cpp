// Wavefront OBJ: the `v` lines are the points.

#include <algorithm>
#include <string>

#include <fmt/core.h>

#include <berth/core/error.hpp>

#include "points/read.hpp"
#include "points/text.hpp"

namespace berth::apps {
namespace {

std::string_view without_comment(std::string_view line) {
  return trim(line.substr(0, line.find('#')));
}

/// Keywords are words, such as `vn` or `curv2`. Anything else is a damaged line, perhaps a vertex.
bool is_keyword(std::string_view word) {
  auto const in_word = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
  };
  return word == "curv2" || std::ranges::all_of(word, in_word);
}

}  // namespace

Cloud parse_obj(std::string_view text) {
  Cloud points;
  CoordinateReader reader;
  Fields fields;
  std::string joined;
  std::uint64_t highest_vertex = 0;
  std::int64_t highest_line = 0;

  Lines lines(text);
  while (auto const next = lines.next()) {
    std::int64_t const number = lines.number();
    std::string_view line = without_comment(*next);
    if (line.ends_with('\\')) {
      for (joined = line; joined.ends_with('\\');) {
        joined.back() = ' ';
        joined += without_comment(lines.next().value_or(""));
      }
      line = joined;
    }
    split(line, ' ', fields);
    if (fields.empty()) continue;
    if (!is_keyword(fields[0])) {
      fail_at(number, quote(line) + " does not start with an OBJ keyword");
    }

    if (fields[0] == "v" || fields[0] == "V") {
      fields.resize(std::max<std::size_t>(fields.size(), 4));
      points.push_back({reader.read(fields[1], 'x', number), reader.read(fields[2], 'y', number),
                        reader.read(fields[3], 'z', number)});
    } else if (fields[0] == "f") {
      for (auto const corner : fields) {
        auto const vertex = parse_count(corner.substr(0, corner.find('/'))).value_or(0);
        if (vertex > highest_vertex) highest_line = number;
        highest_vertex = std::max(highest_vertex, vertex);
      }
    }
  }
  if (highest_vertex > points.size()) {
    fail_at(highest_line,
            fmt::format("a face uses vertex {}, but the file has only {}: it is truncated",
                        highest_vertex, points.size()));
  }
  if (points.empty()) throw Error("it has no points: no line starts with 'v'");
  return points;
}

}  // namespace berth::apps
