// The table, JSON and CSV of berth-bench.

#include <algorithm>
#include <sstream>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "reports/report.hpp"
#include "reports/saved.hpp"

namespace berth::test {
namespace {

using namespace ::testing;

bench::Report report_of(std::string const& label) {
  bench::Row const row{
      .problem = {.name = label, .bytes_moved = 4e6, .series = "sum", .size = 1024},
      .implementation = "berth",
      .timing = {2e-3, 1.9e-3, 2.2e-3, {2e-3, 1e-3, 4e-3}, 5, {"drift: 4% more", "budget: out"}},
      .occupancy = 25,
      .remark = "a remark"};
  return {.suite = "patterns",
          .device = "GPU, the first",
          .driver = "580.65",
          .versions = {{"Berth", "0.1.0"}, {"CUB", "3.0.1"}},
          .options = {.cache = CacheState::cold},
          .rows = {row}};
}

std::string written(void (*writer)(std::ostream&, bench::Report const&),
                    bench::Report const& report) {
  std::ostringstream out;
  writer(out, report);
  return out.str();
}

TEST(BenchReports, JsonHasTheDeviceTheVersionsAndTheSpread) {
  EXPECT_EQ(nlohmann::json::parse(written(bench::write_json, report_of("sum/1024"))),
            nlohmann::json::parse(R"({
      "format": 1, "commit": "unknown", "modified": false, "suite": "patterns",
      "device": "GPU, the first", "driver": "580.65", "versions": {"Berth": "0.1.0", "CUB": "3.0.1"},
      "options": {"space": "auto", "variants": true, "cache": "cold", "budget_seconds": 5,
                  "precision": 0.01},
      "results": [{"case": "sum/1024", "implementation": "berth", "status": "ok",
                   "median_seconds": 2e-3, "lower_seconds": 1.9e-3, "upper_seconds": 2.2e-3,
                   "min_seconds": 1e-3, "max_seconds": 4e-3, "samples": 3, "batch": 5,
                   "clock": "events", "warnings": ["drift: 4% more", "budget: out"],
                   "bytes_per_second": 2e9, "series": "sum", "size": 1024, "occupancy": 25,
                   "remark": "a remark"}]})"));
}

TEST(BenchReports, JsonIsReadBackWithItsLabels) {
  std::string const label = "a \"b\" \\ [[{\n$x$ \xC2\xB5";
  auto const saved = bench::parse_report(written(bench::write_json, report_of(label)));
  EXPECT_EQ(saved.rows.at(0).name, label);
  EXPECT_EQ(saved.rows.at(0).median, 2e-3);
  EXPECT_THAT(saved.rows.at(0).confidence, Optional(FieldsAre(1.9e-3, 2.2e-3)));
  EXPECT_THAT(saved.conditions, IsSupersetOf({Pair("CUB", "3.0.1"), Pair("--cache", "cold")}));
}

TEST(BenchReports, TheTableHasTheSameOnOneLineARow) {
  std::string const table = written(bench::write_table, report_of("a\nb\x1B[2J"));
  EXPECT_THAT(table, StartsWith("GPU, the first, driver 580.65\nBerth 0.1.0, CUB 3.0.1\ncold"));
  EXPECT_THAT(table, HasSubstr("\na?b?[2J  berth             2 ms  -5.0% +10.0%        3     1.00"
                               "  2 GB/s, occupancy 25%, a remark, [drift], [budget]\n"));
  EXPECT_THAT(table, HasSubstr("berth: 4% more\n"));
}

bench::Row on_threads(std::string const& series, std::string const& name, int threads,
                      double seconds) {
  return {
      .problem = {.name = series + std::to_string(threads), .series = series, .threads = threads},
      .implementation = name,
      .status = seconds > 0 ? "ok" : "unsupported",
      .timing = {seconds, seconds, seconds}};
}

TEST(BenchReports, ScalingHasSpeedUpsAndTheRatioToThePeer) {
  bench::Report const report{
      .suite = "histogram",
      .rows = {on_threads("dense", "berth", 1, 8e-3), on_threads("dense", "xgboost", 1, 12e-3),
               on_threads("dense", "berth", 4, 2.5e-3), on_threads("dense", "xgboost", 4, 0),
               on_threads("a\nb", "berth", 4, 1e-3), on_threads("a\nb", "xgboost", 4, 3e-3)}};
  std::string const scaling = written(bench::write_scaling, report);
  EXPECT_EQ(scaling, R"(
series  implementation  threads       median  speed-up  xgboost / this
dense   berth                 1         8 ms      1.00            1.50
dense   berth                 4       2.5 ms      3.20
dense   xgboost               1        12 ms      1.00            1.00
dense   xgboost               4  unsupported
a?b     berth                 4         1 ms                      3.00
a?b     xgboost               4         3 ms                      1.00
)");
  EXPECT_THAT(written(bench::write_table, report), EndsWith(scaling));
  EXPECT_EQ(nlohmann::json::parse(written(bench::write_json, report))["results"][3]["threads"], 4);
}

TEST(BenchReports, ScalingLeavesOutWhatNoRowHas) {
  bench::Report report = report_of("sum");
  EXPECT_EQ(written(bench::write_scaling, report), "");
  report.rows.push_back(on_threads("dense", "berth", 1, 1e-3));
  EXPECT_THAT(written(bench::write_scaling, report),
              EndsWith("speed-up\ndense   berth                 1    1 ms      1.00\n"));
}

TEST(BenchReports, CsvFollowsRfc4180) {
  std::string const csv = written(bench::write_csv, report_of("a,\"b\"\nc"));
  EXPECT_THAT(csv, StartsWith("case,implementation,status,reason,median_seconds,lower_seconds,"));
  EXPECT_THAT(csv, HasSubstr("\r\n\"a,\"\"b\"\"\nc\",\"berth\",\"ok\",,0.002,0.0019,0.0022,"));
  EXPECT_THAT(csv, HasSubstr(R"("GPU, the first","'580.65","Berth 0.1.0, CUB 3.0.1")"));
  EXPECT_THAT(csv, EndsWith("\r\n"));

  std::vector<int> commas{0};
  bool quoted = false;
  for (char const c : csv) {
    quoted = quoted != (c == '"');
    if (!quoted && c == ',') ++commas.back();
    if (!quoted && c == '\n') commas.push_back(0);
  }
  EXPECT_THAT(commas, ElementsAre(Gt(30), commas.front(), 0));
}

TEST(BenchReports, LabelsStayTextInASpreadsheet) {
  for (std::string const label : {"=1+1", "+A1", "-x", "@SUM(A1)", "\tx", " =A1", "1/2", "1e5"}) {
    EXPECT_THAT(written(bench::write_csv, report_of(label)), HasSubstr("\n\"'" + label + "\","));
  }
  for (std::string const label : {"float/1024", "3d/256", "e", ""}) {
    EXPECT_THAT(written(bench::write_csv, report_of(label)), HasSubstr("\n\"" + label + "\","));
  }
}

TEST(BenchReports, NoRateIsInfinite) {
  bench::Report report = report_of("sum");
  report.rows.front().problem.flops = 1e308;
  for (std::string const& text :
       {written(bench::write_table, report), written(bench::write_json, report),
        written(bench::write_csv, report)}) {
    EXPECT_THAT(text, Not(ContainsRegex("inf|null|nan|GFLOP")));
  }
}

}  // namespace
}  // namespace berth::test
