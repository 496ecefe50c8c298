#include "libsvm/read.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>

#include <berth/core/error.hpp>
#include <berth/core/support/floating_point.hpp>

#include "points/file.hpp"
#include "points/text.hpp"

namespace berth::apps {
namespace {

/// A label times its weight must fit a float.
constexpr double max_label = 1e18;

bool has_any(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != std::string_view::npos;
}

class LibsvmParser {
 public:
  void add_row(std::span<std::string_view const> fields, std::int64_t line) {
    line_ = line;
    read_label(fields.front());
    entries_.clear();
    for (std::string_view const field : fields.subspan(1)) read_entry(field);

    std::ranges::sort(entries_, {}, &Entry::number);
    if (auto const twice = std::ranges::adjacent_find(entries_, {}, &Entry::number);
        twice != entries_.end()) {
      fail_at(line_, fmt::format("feature {} is given twice", twice->number));
    }
    for (auto const& [number, value] : entries_) {
      auto const next = static_cast<std::int32_t>(seen_.size());
      rows_.features.push_back(seen_.try_emplace(number, next).first->second);
      rows_.values.push_back(value);
    }
    rows_.row_offsets.push_back(std::ssize(rows_.values));
  }

  SparseRows finish() && {
    if (rows_.labels.empty()) throw Error("it has no rows");
    if (doubtful_line_ > 0 && rows_.weighted_rows < std::ssize(rows_.labels)) {
      fail_at(doubtful_line_,
              "it seems to have no label; if it starts with label:weight, give every row a weight");
    }
    auto& labels = rows_.labels;
    rows_.signed_labels = std::ranges::count(labels, -1.0F) > 0 &&
                          std::ranges::all_of(labels, [](float x) { return std::abs(x) == 1; });
    if (rows_.signed_labels) std::ranges::replace(labels, -1.0F, 0.0F);
    put_features_in_order();
    return std::move(rows_);
  }

 private:
  struct Entry {
    std::uint64_t number;
    double value;
  };

  /// Throws Error unless `text`, the part of `field` that is its `role`, is a finite number.
  [[nodiscard]] double read_number(std::string_view text, char const* role,
                                   std::string_view field) const {
    auto const number = parse_number(text);
    char const* fault = nullptr;
    if (text.empty()) {
      fault = "is missing; put no blank beside a colon";
    } else if (has_any(text, ",;")) {
      fault = "has a comma or a semicolon; use blanks between fields, and a decimal point";
    } else if (has_any(text, ":")) {
      fault = "has a further colon; a field is index:value";
    } else if (!number) {
      fault = "is not a number";
    } else if (detail::is_nan(*number)) {
      fault = "is NaN; leave out what is missing";
    } else if (!detail::is_finite(*number)) {
      fault = "is infinite";
    } else {
      return *number;
    }
    fail_at(line_, fmt::format("the {} in {} {}", role, quote(field), fault));
  }

  void read_label(std::string_view field) {
    std::size_t const colon = field.find(':');
    std::string_view const text = field.substr(0, colon);
    if (has_any(text, ",;|")) {
      fail_at(line_,
              fmt::format("it starts with {}: CSV, several labels and decimal commas are not "
                          "read; a row is 'label index:value ...'",
                          quote(field)));
    }
    double const label = read_number(text, "label", field);
    double weight = 1;
    if (colon != std::string_view::npos) {
      weight = read_number(field.substr(colon + 1), "weight", field);
      ++rows_.weighted_rows;
      if (doubtful_line_ == 0 && parse_count(text).value_or(0) > 1) doubtful_line_ = line_;
    }
    if (weight < 0) fail_at(line_, fmt::format("the weight in {} is negative", quote(field)));
    if (std::max(std::abs(label), weight) > max_label) {
      fail_at(line_, fmt::format("{} is beyond the limit of 1e18", quote(field)));
    }
    rows_.labels.push_back(static_cast<float>(label));
    rows_.weights.push_back(static_cast<float>(weight));
  }

  void read_entry(std::string_view field) {
    std::size_t const colon = field.find(':');
    if (colon == std::string_view::npos) {
      fail_at(line_, fmt::format("{} is not index:value; a table of plain values is not read",
                                 quote(field)));
    }
    std::string_view const index = field.substr(0, colon);
    if (index == "qid" && colon + 1 < field.size()) return;

    auto const number = parse_count(index);
    if (!number || std::cmp_greater(*number, std::numeric_limits<std::int64_t>::max())) {
      fail_at(line_,
              fmt::format("the index in {} is no whole number from 0 to 2^63 - 1", quote(field)));
    }
    entries_.push_back({*number, read_number(field.substr(colon + 1), "value", field)});
  }

  /// Until now, a feature's place is its turn to appear.
  void put_features_in_order() {
    std::vector<std::pair<std::uint64_t, std::int32_t>> sorted(seen_.begin(), seen_.end());
    std::ranges::sort(sorted);
    std::vector<std::int32_t> places(sorted.size());
    for (auto const& [number, turn] : sorted) {
      places[static_cast<std::size_t>(turn)] =
          static_cast<std::int32_t>(rows_.feature_numbers.size());
      rows_.feature_numbers.push_back(number);
    }
    for (std::int32_t& feature : rows_.features) {
      feature = places[static_cast<std::size_t>(feature)];
    }
  }

  SparseRows rows_;
  std::unordered_map<std::uint64_t, std::int32_t> seen_;
  std::vector<Entry> entries_;
  std::int64_t line_ = 0;
  std::int64_t doubtful_line_ = 0;  ///< The first whose label:weight looks like index:value.
};

}  // namespace

SparseRows parse_libsvm(std::string bytes) {
  refuse_containers(bytes, "LIBSVM text");
  std::string const text = decode_text(std::move(bytes), "LIBSVM text");
  LibsvmParser parser;
  Lines lines(text);
  Fields fields;
  while (auto const line = lines.next()) {
    split(line->substr(0, line->find('#')), ' ', fields);
    if (!fields.empty()) parser.add_row(fields, lines.number());
  }
  return std::move(parser).finish();
}

SparseRows read_libsvm(std::string const& path) {
  try {
    return parse_libsvm(read_bytes(path, max_libsvm_bytes));
  } catch (Error const& error) {
    throw Error(path + ": " + error.what());
  }
}

}  // namespace berth::apps
