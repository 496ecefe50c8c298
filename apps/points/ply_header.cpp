#include "points/ply_header.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/core.h>

#include <berth/core/error.hpp>

namespace berth::apps::ply {
namespace {

Type type_named(std::string_view name, std::int64_t line) {
  using enum Type::Kind;
  struct Named {
    std::string_view old_name;
    std::string_view new_name;
    Type type;
  };
  constexpr std::array<Named, 10> types{{{"char", "int8", {signed_integer, 1}},
                                         {"uchar", "uint8", {unsigned_integer, 1}},
                                         {"short", "int16", {signed_integer, 2}},
                                         {"ushort", "uint16", {unsigned_integer, 2}},
                                         {"int", "int32", {signed_integer, 4}},
                                         {"uint", "uint32", {unsigned_integer, 4}},
                                         {"int64", "int64", {signed_integer, 8}},
                                         {"uint64", "uint64", {unsigned_integer, 8}},
                                         {"float", "float32", {real, 4}},
                                         {"double", "float64", {real, 8}}}};
  for (auto const& each : types) {
    if (name == each.old_name || name == each.new_name) return each.type;
  }
  fail_at(line, quote(name) + " is not a PLY type");
}

Format format_named(std::string_view name, std::int64_t line) {
  if (name == "ascii") return Format::ascii;
  if (name == "binary_little_endian") return Format::little_endian;
  if (name == "binary_big_endian") return Format::big_endian;
  fail_at(line, quote(name) + " is not a PLY format");
}

Element read_element(Fields const& words, std::int64_t line) {
  auto const count = words.size() == 3 ? parse_count(words[2]) : std::nullopt;
  if (!count) fail_at(line, "an element needs a name and a count of 0 or more");
  return {.name = std::string(words[1]), .count = *count, .has_points = words[1] == "vertex"};
}

Property read_property(Fields const& words, Element const& element, std::int64_t line) {
  if (words.size() >= 5 && words[1] == "list") {
    Property const list{type_named(words[3], line), type_named(words[2], line)};
    if (list.count_type.kind == Type::Kind::real) {
      fail_at(line, "a list's length must be an integer");
    }
    return list;
  }
  if (words.size() < 3) fail_at(line, "a property needs a type and a name");
  Property scalar{type_named(words[1], line)};
  if (element.has_points && words.size() == 3 &&
      (words[2] == "x" || words[2] == "y" || words[2] == "z")) {
    scalar.axis = words[2][0] - 'x';
  }
  return scalar;
}

void check_vertices(std::vector<Element> const& elements) {
  auto const found = std::ranges::count_if(elements, &Element::has_points);
  if (found != 1) {
    throw Error(fmt::format("its header has {} vertex elements, but needs one", found));
  }
  auto const& properties = std::ranges::find_if(elements, &Element::has_points)->properties;
  for (int axis = 0; axis < 3; ++axis) {
    if (auto const count = std::ranges::count(properties, axis, &Property::axis); count != 1) {
      throw Error(fmt::format("its vertices have {} property {}",
                              count == 0 ? "no" : "more than one", "xyz"[axis]));
    }
  }
}

}  // namespace

Header read_header(Lines& lines) {
  Header header;
  bool started = false;
  bool has_format = false;
  Fields words;
  while (auto const next = lines.next()) {
    std::string const line = lower_case(next->substr(next->starts_with("\xEF\xBB\xBF") ? 3 : 0));
    split(line, ' ', words);
    if (words.empty() || words[0].starts_with('#')) continue;
    if (!started) {
      if (words[0] != "ply") {
        fail_at(lines.number(), "a PLY file starts with 'ply', not " + quote(*next));
      }
      started = true;
    } else if (words[0] == "format" && words.size() >= 2) {
      header.format = format_named(words[1], lines.number());
      has_format = true;
    } else if (words[0] == "element") {
      header.elements.push_back(read_element(words, lines.number()));
    } else if (words[0] == "property" && !header.elements.empty()) {
      Element& element = header.elements.back();
      element.properties.push_back(read_property(words, element, lines.number()));
    } else if (words[0] == "end_header") {
      if (!has_format) throw Error("its header has no format line");
      check_vertices(header.elements);
      return header;
    } else if (!words[0].starts_with("comment") && words[0] != "obj_info") {
      fail_at(lines.number(),
              quote(*next) + " does not belong in a PLY header, or end_header is missing");
    }
  }
  throw Error("it ends before end_header: it is truncated");
}

}  // namespace berth::apps::ply
