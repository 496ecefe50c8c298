// The body of a PLY file, in text or binary. All elements are read, so that truncation shows.

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/core.h>

#include <berth/core/error.hpp>

#include "points/ply_header.hpp"
#include "points/read.hpp"

namespace berth::apps {
namespace ply {
namespace {

using Coordinates = std::array<double, 3>;

[[noreturn]] void fail_truncated(Element const& element, std::uint64_t complete) {
  throw Error(
      fmt::format("its header claims {} {} elements, but the file holds only {}: it is truncated",
                  element.count, quote(element.name), complete));
}

class TextBody {
 public:
  explicit TextBody(Lines const& lines) : lines_(lines) {}

  Coordinates read(Element const& element, std::uint64_t index) {
    if (!next_record()) fail_truncated(element, index);
    Coordinates point{};
    std::uint64_t used = 0;
    for (Property const& property : element.properties) {
      if (used >= fields_.size()) fail_length(element, index);
      std::string_view const field = fields_[used++];
      if (property.is_list()) {
        auto const length = parse_count(field);
        if (!length) fail_at(lines_.number(), quote(field) + " is not the length of a list");
        used += std::min<std::uint64_t>(*length, fields_.size());
      } else if (property.axis >= 0) {
        point.at(static_cast<std::size_t>(property.axis)) =
            reader_.read(field, "xyz"[property.axis], lines_.number());
      }
    }
    if (used != fields_.size()) fail_length(element, index);
    return point;
  }

  void finish() {
    if (next_record()) fail_at(lines_.number(), "the file holds more than its header declares");
  }

 private:
  bool next_record() {
    while (auto const line = lines_.next()) {
      split(line->substr(0, line->find('#')), ' ', fields_);
      if (!fields_.empty() && fields_[0] != "comment") return true;
    }
    return false;
  }

  [[noreturn]] void fail_length(Element const& element, std::uint64_t index) const {
    fail_at(
        lines_.number(),
        fmt::format(
            "{} values do not fit {} {} of the {} that the header claims: the line is damaged or "
            "truncated, or the count is wrong",
            fields_.size(), quote(element.name), index + 1, element.count));
  }

  Lines lines_;
  Fields fields_;
  CoordinateReader reader_;
};

class BinaryBody {
 public:
  BinaryBody(std::string_view bytes, Format format)
      : rest_(bytes), big_endian_(format == Format::big_endian) {}

  Coordinates read(Element const& element, std::uint64_t index) {
    Coordinates point{};
    for (Property const& property : element.properties) {
      Type const first = property.is_list() ? property.count_type : property.type;
      if (rest_.size() < first.bytes) fail_truncated(element, index);
      double const value = take(first);
      if (property.is_list()) {
        double const bytes = value * static_cast<double>(property.type.bytes);
        if (bytes < 0) {
          throw Error(
              fmt::format("{} {} has a list of negative length", quote(element.name), index + 1));
        }
        if (bytes > static_cast<double>(rest_.size())) fail_truncated(element, index);
        rest_.remove_prefix(static_cast<std::size_t>(bytes));
      } else if (property.axis >= 0) {
        if (char const* const fault = coordinate_fault(value)) {
          throw Error(fmt::format("vertex {} of {}: {} {}", index + 1, element.count,
                                  "xyz"[property.axis], fault));
        }
        point.at(static_cast<std::size_t>(property.axis)) = value;
      }
    }
    return point;
  }

  /// Some writers end with a line end, but what could be a further vertex is not passed over.
  void finish() const {
    if (rest_.size() > 2 || rest_.find_first_not_of("\r\n") != std::string_view::npos) {
      throw Error(
          fmt::format("the file holds {} bytes more than its header declares", rest_.size()));
    }
  }

 private:
  double take(Type type) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < type.bytes; ++i) {
      bits = bits << 8 | static_cast<unsigned char>(rest_[big_endian_ ? i : type.bytes - 1 - i]);
    }
    rest_.remove_prefix(type.bytes);
    if (type.kind == Type::Kind::real) {
      return type.bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                             : std::bit_cast<double>(bits);
    }
    if (type.kind == Type::Kind::unsigned_integer) return static_cast<double>(bits);
    std::size_t const unused = (64 - 8 * type.bytes) % 64;
    return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
  }

  std::string_view rest_;
  bool big_endian_;
};

/// Nothing is reserved for what the header claims, and each record uses up some of the file. So
/// time and memory follow the file's size, whatever the counts.
template <class Body>
Cloud read_body(Header const& header, Body body) {
  Cloud points;
  for (Element const& element : header.elements) {
    for (std::uint64_t i = 0; i < element.count && !element.properties.empty(); ++i) {
      auto const [x, y, z] = body.read(element, i);
      if (element.has_points) points.push_back({x, y, z});
    }
  }
  body.finish();
  return points;
}

}  // namespace
}  // namespace ply

Cloud parse_ply(std::string_view bytes) {
  Lines lines(bytes);
  auto const header = ply::read_header(lines);
  if (header.format == ply::Format::ascii) return ply::read_body(header, ply::TextBody(lines));

  // Binary data may itself begin with a CR or an LF, so the header's own line end is measured on
  // its first line, where text follows.
  std::string_view const head = bytes.substr(0, bytes.size() - lines.rest().size());
  std::size_t const last_end = head.find_last_not_of("\r\n") + 1;
  std::size_t const first_end = head.find_first_of("\r\n");
  bool const lone_cr =
      head[first_end] == '\r' && head.find_first_not_of('\r', first_end) < head.find('\n');
  std::size_t const start = lone_cr && last_end < head.size() ? last_end + 1 : head.size();
  return ply::read_body(header, ply::BinaryBody(bytes.substr(start), header.format));
}

}  // namespace berth::apps
