#include <array>
#include <cfenv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include <berth/core/error.hpp>
#include <berth/core/support/floating_point.hpp>
#include <berth/tools/tune/cache/escape.hpp>
#include <berth/tools/tune/cache/format.hpp>

namespace berth::detail {
namespace {

// Not ordered_json, which takes quadratic time over an object with many fields.
using nlohmann::json;

constexpr char const* cache_kind = "berth tuning cache";

/// Comes before parsing, so that a deep file is refused before it is built in memory.
void check_depth(std::string_view text) {
  std::int64_t depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    char const each = text[i];
    if (each == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (each == '\\') ++i;
    } else if (each == ']' || each == '}') {
      --depth;
    } else if ((each == '[' || each == '{') && ++depth > max_cache_depth) {
      fail("is nested more than ", max_cache_depth, " deep");
    }
  }
}

/// While it lives, floating-point exceptions do not trap, and afterwards their flags are as before.
class TrapsMasked {
 public:
  TrapsMasked() : masked_(std::feholdexcept(&before_) == 0) {}
  TrapsMasked(TrapsMasked const&) = delete;
  TrapsMasked& operator=(TrapsMasked const&) = delete;
  ~TrapsMasked() {
    if (masked_) std::fesetenv(&before_);
  }

 private:
  std::fenv_t before_{};
  bool masked_;
};

json parse_json(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail("is in UTF-16; save it as UTF-8");
  }
  // The parser would take a zero for the end, and what follows it would be lost.
  if (text.find('\0') != std::string_view::npos) fail("has zero bytes: it is not JSON in UTF-8");
  check_depth(text);
  TrapsMasked const masked;  // A number such as 1e999 overflows as it is read.
  try {
    return json::parse(text);
  } catch (json::exception const& error) {
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find(' ') + 1);
    fail("is not valid JSON: ", printable(cause.substr(0, 200)));
  }
}

/// Also takes 64.0 and 1e3, as other programs write them.
std::optional<std::int64_t> whole_number(json const& value) {
  if (value.is_number_float()) {
    auto const real = value.get<double>();
    if (real != std::floor(real) || std::abs(real) >= 0x1p63) return std::nullopt;
    return static_cast<std::int64_t>(real);
  }
  if (!value.is_number_integer()) return std::nullopt;
  auto const whole = value.get<std::int64_t>();
  if (value.is_number_unsigned() && whole < 0) return std::nullopt;
  return whole;
}

/// Takes the known fields out of an object, so that the others are left.
class Fields {
 public:
  Fields(json& object, std::string owner) : object_(&object), owner_(std::move(owner)) {
    if (!object.is_object()) fail("is damaged: ", owner_, " is not an object");
  }

  json take(char const* name) {
    auto const found = object_->find(name);
    if (found == object_->end()) fail("is damaged: ", owner_, " has no \"", name, "\"");
    json value = std::move(*found);
    object_->erase(found);
    return value;
  }

  std::string text(char const* name) {
    json const value = take(name);
    if (!value.is_string()) refuse(name, "text");
    return from_unicode(value.get_ref<std::string const&>());
  }

  template <class Integer>
  Integer integer(char const* name) {
    auto const value = whole_number(take(name));
    if (!value || !std::in_range<Integer>(*value)) refuse(name, "a whole number within range");
    return static_cast<Integer>(*value);
  }

  double seconds(char const* name) {
    json const value = take(name);
    if (!value.is_number() || value.get<double>() < 0) refuse(name, "a time");
    return value.get<double>();
  }

  NamedNumbers numbers(char const* name) {
    json const object = take(name);
    if (!object.is_object()) refuse(name, "an object");
    NamedNumbers numbers;
    for (auto const& [key, value] : object.get_ref<json::object_t const&>()) {
      auto const number = whole_number(value);
      if (!number) refuse(name, "an object of whole numbers");
      numbers[from_unicode(key)] = *number;
    }
    return numbers;
  }

  /// A list that may be left out.
  json optional_list(char const* name) {
    json list = object_->contains(name) ? take(name) : json::array();
    if (!list.is_array()) refuse(name, "a list");
    return list;
  }

  [[nodiscard]] std::string const& owner() const { return owner_; }

  [[nodiscard]] std::string others() const {
    std::string text;
    for (auto const& [key, value] : object_->get_ref<json::object_t const&>()) {
      text += ", " + json(key).dump() + ": " + value.dump();
    }
    return text;
  }

  [[noreturn]] void refuse(char const* name, char const* wanted) const {
    fail("is damaged: \"", name, "\" of ", owner_, " is not ", wanted);
  }

 private:
  json* object_;
  std::string owner_;
};

StoredComparison comparison_from(Fields fields) {
  StoredComparison comparison{fields.numbers("best"), fields.numbers("challenger")};
  for (json const& numbers : fields.optional_list("pairs")) {
    auto& pair = comparison.pairs.emplace_back();
    bool const fits = numbers.is_array() && numbers.size() == pair.size();
    for (std::size_t i = 0; i < pair.size(); ++i) {
      pair.at(i) = fits ? whole_number(numbers[i]).value_or(0) : 0;
      if (pair.at(i) < 1) fields.refuse("pairs", "made of lists of four positive whole numbers");
    }
  }
  return comparison;
}

FiledEntry entry_from(Fields fields) {
  CacheEntry entry{.key = {.device = fields.text("device"),
                           .driver = fields.text("driver"),
                           .label = fields.text("label"),
                           .kernel = fields.text("kernel"),
                           .work = fields.text("work"),
                           .size_class = fields.integer<int>("size_class"),
                           .version = fields.text("version")},
                   .settings = fields.numbers("settings"),
                   .parameters = fields.numbers("parameters"),
                   .search = fields.text("search"),
                   .items = fields.integer<std::int64_t>("items"),
                   .seconds = fields.seconds("seconds"),
                   .default_seconds = fields.seconds("default_seconds"),
                   .made = fields.integer<std::int64_t>("made")};
  for (json& each : fields.optional_list("unfinished")) {
    entry.unfinished.push_back(comparison_from(Fields(each, "a comparison of " + fields.owner())));
  }
  return {std::move(entry), fields.others()};
}

std::string json_text(std::string_view bytes) {
  return json(to_unicode(bytes)).dump();
}

std::string json_seconds(double seconds) {
  return json(is_finite(seconds) && seconds > 0 ? seconds : 0.0).dump();
}

std::string json_numbers(NamedNumbers const& numbers) {
  std::string text = "{";
  for (auto const& [name, value] : numbers) {
    text += (text.size() > 1 ? ", " : "") + json_text(name) + ": " + std::to_string(value);
  }
  return text + "}";
}

std::string json_comparisons(std::vector<StoredComparison> const& comparisons) {
  std::string text = "[";
  for (auto const& [best, challenger, pairs] : comparisons) {
    text.append(text.size() > 1 ? ", " : "")
        .append("{\"best\": " + json_numbers(best))
        .append(", \"challenger\": " + json_numbers(challenger))
        .append(", \"pairs\": " + json(pairs).dump() + "}");
  }
  return text + "]";
}

}  // namespace

void require_cache_format() {}

CacheContents parse_cache(std::string_view text) {
  if (text.size() > max_cache_bytes) fail("is larger than ", max_cache_bytes >> 20, " MiB");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) return {};

  json root = parse_json(text);
  Fields fields = [&] {
    auto const kind = root.find("kind");
    if (kind == root.end() || *kind != json(cache_kind)) fail("is not a tuning cache");
    root.erase(kind);
    return Fields(root, "the cache");
  }();
  auto const format = fields.integer<std::int64_t>("format");
  if (format > cache_format) {
    fail("has the newer format ", format, ", and this Berth reads format ", cache_format);
  }
  if (format < 1) fields.refuse("format", "positive");

  json list = fields.take("entries");
  if (!list.is_array()) fields.refuse("entries", "a list");
  if (list.size() > max_cache_entries) fail("has more than ", max_cache_entries, " entries");
  std::vector<FiledEntry> entries;
  entries.reserve(list.size());
  for (json& each : list) {
    entries.push_back(entry_from(Fields(each, "entry " + std::to_string(entries.size() + 1))));
  }
  CacheContents contents{.other_fields = fields.others()};
  merge_entries(contents, std::move(entries));
  return contents;
}

std::string format_entry(FiledEntry const& filed) {
  CacheEntry const& entry = filed.entry;
  std::string line = "{\"label\": " + json_text(entry.key.label);
  auto const add = [&](char const* name, std::string const& value) {
    line.append(", \"").append(name).append("\": ").append(value);
  };
  add("device", json_text(entry.key.device));
  add("driver", json_text(entry.key.driver));
  add("kernel", json_text(entry.key.kernel));
  add("work", json_text(entry.key.work));
  add("size_class", std::to_string(entry.key.size_class));
  add("version", json_text(entry.key.version));
  add("settings", json_numbers(entry.settings));
  add("parameters", json_numbers(entry.parameters));
  add("search", json_text(entry.search));
  add("items", std::to_string(entry.items));
  add("seconds", json_seconds(entry.seconds));
  add("default_seconds", json_seconds(entry.default_seconds));
  add("made", std::to_string(entry.made));
  if (!entry.unfinished.empty()) add("unfinished", json_comparisons(entry.unfinished));
  return line + filed.other_fields + "}";
}

FiledEntry parse_entry(std::string_view line) {
  json object = parse_json(line);
  return entry_from(Fields(object, "an entry"));
}

std::string format_cache(CacheContents& contents, std::size_t max_bytes) {
  std::string text = "{\"kind\": " + json_text(cache_kind) +
                     ", \"format\": " + std::to_string(cache_format) + contents.other_fields +
                     ", \"entries\": [";
  constexpr std::string_view end = "\n]}\n";
  std::size_t bytes = text.size() + end.size();
  if (bytes > max_bytes) fail("has no room for entries beside its other fields");

  std::vector<std::string> lines;  // The last comes first.
  while (lines.size() < contents.entries.size() && lines.size() < max_cache_entries) {
    std::string line = "\n  " + format_entry(contents.entries.rbegin()[std::ssize(lines)]);
    if (!lines.empty()) line += ',';
    bytes += line.size();
    if (bytes > max_bytes) break;
    lines.push_back(std::move(line));
  }
  contents.entries.erase(contents.entries.begin(), contents.entries.end() - std::ssize(lines));
  for (; !lines.empty(); lines.pop_back()) text += lines.back();
  return text.append(end);
}

}  // namespace berth::detail
