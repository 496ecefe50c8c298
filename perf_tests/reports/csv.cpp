// RFC 4180. Each line has the run's facts too, so that files can be joined, sorted and filtered.

#include <ostream>

#include <nlohmann/json.hpp>

#include "reports/fields.hpp"
#include "reports/text.hpp"

namespace berth::bench {
namespace {

/// Whether a spreadsheet would take this for a formula, a number or a date, even in quotes.
bool looks_like_no_text(std::string_view text) {
  auto const first = text.find_first_not_of(' ');
  if (first == std::string_view::npos) return false;
  if (std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos) return true;
  return text.find_first_of("0123456789") != std::string_view::npos &&
         text.find_first_not_of("0123456789 .,:/+-eE%$()") == std::string_view::npos;
}

std::string text_cell(std::string_view text) {
  std::string cell = looks_like_no_text(text) ? "\"'" : "\"";
  for (char const c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

std::string cell_of(apps::Json const& value) {
  if (value.is_null()) return {};
  if (value.is_string()) return text_cell(value.get<std::string>());
  if (value.is_array()) return text_cell(join(value.get<std::vector<std::string>>(), "; "));
  return value.dump();
}

apps::Json line_of(Report const& report, Row const& row) {
  apps::Json line = fields_of(row);
  line["suite"] = report.suite;
  line["device"] = report.device;
  line["driver"] = report.driver;
  line["versions"] = describe(report.versions);
  line["commit"] = report.commit;
  line["modified"] = report.modified;
  line.update(fields_of(report.options));
  line["partial"] = report.partial;
  return line;
}

}  // namespace

void write_csv(std::ostream& out, Report const& report) {
  std::vector<std::string> cells;
  apps::Json const columns = line_of(report, {});
  for (auto const& column : columns.items()) cells.push_back(column.key());
  out << join(cells, ",") << "\r\n";
  for (Row const& row : report.rows) {
    cells.clear();
    for (apps::Json const& value : line_of(report, row)) cells.push_back(cell_of(value));
    out << join(cells, ",") << "\r\n";
  }
}

}  // namespace berth::bench
