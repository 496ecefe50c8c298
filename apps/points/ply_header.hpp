// The header of a PLY file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "points/text.hpp"

namespace berth::apps::ply {

struct Type {
  enum class Kind : std::uint8_t { signed_integer, unsigned_integer, real };

  Kind kind = Kind::unsigned_integer;
  std::size_t bytes = 0;
};

struct Property {
  Type type;
  Type count_type{};  ///< Of a list. Otherwise it has no bytes.
  int axis = -1;      ///< 0 to 2 for a vertex's x, y and z.

  [[nodiscard]] bool is_list() const { return count_type.bytes > 0; }
};

struct Element {
  std::string name;
  std::uint64_t count = 0;
  std::vector<Property> properties{};
  bool has_points = false;
};

enum class Format : std::uint8_t { ascii, little_endian, big_endian };

struct Header {
  Format format = Format::ascii;
  std::vector<Element> elements;
};

/// Reads up to `end_header`. Throws Error unless there is one vertex element, with x, y and z.
Header read_header(Lines& lines);

}  // namespace berth::apps::ply
