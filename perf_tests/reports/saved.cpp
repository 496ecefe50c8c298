#include "reports/saved.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <berth/core/error.hpp>

#include "points/text.hpp"
#include "reports/report.hpp"
#include "reports/text.hpp"

namespace berth::bench {
namespace {

// An ordered object would take quadratic time over a file of many keys.
using Document = nlohmann::json;

void check_depth(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    char const c = text[i];
    if (c == '"') quoted = !quoted;
    if (quoted) {
      if (c == '\\') ++i;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if ((c == '[' || c == '{') && ++depth > max_saved_depth) {
      throw Error(fmt::format("it is nested deeper than the limit of {} levels", max_saved_depth));
    }
  }
}

Document parse_document(std::string bytes) {
  std::string text;
  try {
    text = apps::decode_text(std::move(bytes));
  } catch (Error const&) {
    throw Error("it is not text: it is damaged, compressed, or cut within a character");
  }
  auto const first = text.find_first_not_of(" \t\r\n");
  if (first == std::string::npos) throw Error("it is empty");
  if (text[first] != '{') {
    throw Error("it is not the JSON that berth-bench --json writes: it starts with " +
                apps::quote(text.substr(first, text.find_first_of("\r\n", first) - first)));
  }
  check_depth(text);
  try {
    return Document::parse(text);
  } catch (Document::exception const& error) {
    std::string_view const message = error.what();
    throw Error("its JSON is damaged or cut short: " +
                printable(std::string(message.substr(message.find("] ") + 2, 200))));
  }
}

/// Null if the field is absent or null. Throws Error if it is not `kind`.
Document const* field_of(Document const& object, char const* name, std::string_view kind) {
  auto const found = object.find(name);
  if (found == object.end() || found->is_null()) return nullptr;
  if (found->type_name() != kind) {
    throw Error(
        fmt::format("'{}' must be a JSON {}, but is {}", name, kind, apps::quote(found->dump())));
  }
  return &*found;
}

Document const& required(Document const& object, char const* name, std::string_view kind) {
  Document const* const value = field_of(object, name, kind);
  if (value == nullptr) throw Error(fmt::format("it lacks '{}', which results have", name));
  return *value;
}

std::string text_of(Document const& object, char const* name, std::string const& otherwise = {}) {
  Document const* const value = field_of(object, name, "string");
  return value != nullptr ? value->get<std::string>() : otherwise;
}

double number_of(Document const& object, char const* name) {
  Document const* const value = field_of(object, name, "number");
  return value != nullptr ? value->get<double>() : 0;
}

std::int64_t count_of(Document const& object, char const* name) {
  double const value = number_of(object, name);
  if (value < 0 || value > 0x1p62) throw Error(fmt::format("'{}' cannot be {}", name, value));
  return static_cast<std::int64_t>(value);
}

std::optional<Interval> around(double median, double lower, double upper) {
  if (lower <= 0 || lower > median || upper < median) return std::nullopt;
  return Interval{lower, upper};
}

SavedRow saved_row(Document const& result) {
  SavedRow row{.name = required(result, "case", "string"),
               .implementation = required(result, "implementation", "string"),
               .status = required(result, "status", "string"),
               .reason = text_of(result, "reason"),
               .samples = count_of(result, "samples"),
               .size = count_of(result, "size"),
               .clock = text_of(result, "clock", "wall")};
  if (row.status != "ok" && row.status != "unsupported" && row.status != "invalid" &&
      row.status != "failed") {
    throw Error("'status' must be ok, unsupported, invalid or failed, but is " +
                apps::quote(row.status));
  }
  // Within these bounds, every ratio of two times is finite.
  double const median = number_of(result, "median_seconds");
  if (row.status != "ok" || median < 1e-15 || median > 1e15) return row;
  row.median = median;
  row.confidence =
      around(median, number_of(result, "lower_seconds"), number_of(result, "upper_seconds"));
  row.range = around(median, number_of(result, "min_seconds"), number_of(result, "max_seconds"));
  if (Document const* const warnings = field_of(result, "warnings", "array")) {
    for (Document const& warning : *warnings) {
      if (!warning.is_string()) throw Error("'warnings' must hold strings");
      row.warnings.push_back(warning);
    }
  }
  return row;
}

std::map<std::string, std::string> conditions_in(Document const& document) {
  std::map<std::string, std::string> conditions;
  auto const add = [&](std::string const& name, Document const& value) {
    if (!value.is_null())
      conditions[name] = value.is_string() ? value.get<std::string>() : value.dump();
  };
  for (char const* const name : {"suite", "device", "driver"}) {
    if (Document const* const value = field_of(document, name, "string")) add(name, *value);
  }
  if (Document const* const versions = field_of(document, "versions", "object")) {
    for (auto const& [name, version] : versions->items()) add(name, version);
  }
  // Caches were warm before there was the option.
  conditions["--cache"] = "warm";
  if (Document const* const options = field_of(document, "options", "object")) {
    for (std::string const name : {"cache", "points"}) {
      if (options->contains(name)) add("--" + name, options->at(name));
    }
  }
  return conditions;
}

void check_size_of_report(std::size_t bytes) {
  if (bytes > max_saved_bytes) {
    throw Error(fmt::format("it is larger than the limit of {} MiB", max_saved_bytes >> 20));
  }
}

std::string contents_of(std::string const& path) {
  std::error_code ignored;  // Opening reports the same fault.
  if (std::filesystem::is_directory(path, ignored)) throw Error("it is a directory");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot open it: " + std::generic_category().message(errno));
  std::string bytes(max_saved_bytes + 1, '\0');
  file.read(bytes.data(), std::ssize(bytes));
  if (file.bad()) throw Error("cannot read it: " + std::generic_category().message(errno));
  bytes.resize(static_cast<std::size_t>(file.gcount()));
  return bytes;
}

}  // namespace

SavedReport parse_report(std::string bytes) {
  check_size_of_report(bytes.size());
  Document const document = parse_document(std::move(bytes));
  if (double const format = required(document, "format", "number"); format != report_format) {
    throw Error(fmt::format("it has format {}, and this berth-bench reads format {}{}", format,
                            report_format, format > report_format ? "; use a newer one" : ""));
  }
  SavedReport report{
      .file = {}, .commit = text_of(document, "commit"), .conditions = conditions_in(document)};
  Document const* const partial = field_of(document, "partial", "boolean");
  report.partial = partial != nullptr && partial->get<bool>();
  for (Document const& result : required(document, "results", "array")) {
    try {
      report.rows.push_back(saved_row(result));
    } catch (Error const& error) {
      throw Error(fmt::format("result {}: {}", report.rows.size() + 1, error.what()));
    }
  }
  if (report.rows.empty()) throw Error("its list of results is empty");
  return report;
}

SavedReport read_report(std::string const& path) {
  try {
    SavedReport report = parse_report(contents_of(path));
    report.file = path;
    return report;
  } catch (Error const& error) {
    throw Error(path + ": " + error.what());
  }
}

}  // namespace berth::bench
