// Reading result files, and comparing two.

#include "reports/compare.hpp"

#include <fstream>
#include <random>
#include <sstream>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <berth/tools/measure/statistics.hpp>

#include "support/errors.hpp"

namespace berth::test {
namespace {

using namespace ::testing;
using bench::parse_report;
using bench::Verdict;

/// A file with one row, in milliseconds. `more` adds fields, or replaces them.
std::string file_with(double median, double spread, std::string const& more = "{}") {
  nlohmann::json row{
      {"case", "sum"}, {"implementation", "berth"}, {"status", "ok"}, {"samples", 20}};
  row["median_seconds"] = median * 1e-3;
  row["lower_seconds"] = (median - spread) * 1e-3;
  row["upper_seconds"] = (median + spread) * 1e-3;
  row["min_seconds"] = (median - 3 * spread) * 1e-3;
  row["max_seconds"] = (median + 3 * spread) * 1e-3;
  row.update(nlohmann::json::parse(more));
  return R"({"format": 1, "results": [)" + row.dump() + "]}";
}

std::string verdict_on(std::string const& a, std::string const& b,
                       bench::Allowance allowance = {}) {
  std::ostringstream out;
  write_json(out, compare_reports(parse_report(a), parse_report(b), allowance));
  auto const result = nlohmann::json::parse(out.str())["results"][0];
  return result.value("verdict", "") + ": " + result.value("reason", "");
}

void expect_read_whole(bench::SavedRow const& row, nlohmann::json const& stored) {
  ASSERT_TRUE(row.median && row.confidence && row.range);
  nlohmann::json const read{{"case", row.name},
                            {"implementation", row.implementation},
                            {"status", row.status},
                            {"median_seconds", row.median.value_or(0)},
                            {"lower_seconds", row.confidence.value_or(bench::Interval{}).lower},
                            {"upper_seconds", row.confidence.value_or(bench::Interval{}).upper},
                            {"min_seconds", row.range.value_or(bench::Interval{}).lower},
                            {"max_seconds", row.range.value_or(bench::Interval{}).upper},
                            {"samples", row.samples},
                            {"clock", row.clock},
                            {"warnings", row.warnings}};
  for (auto const& [name, value] : read.items()) EXPECT_EQ(value, stored.at(name)) << name;
  EXPECT_EQ(row.size, stored.value("size", 0));
}

// The fields that only plots need are checked in plots_test.py.
TEST(BenchCompare, ReadsAllOfTheReleasedResults) {
  for (std::string const suite : {"gemm", "histogram", "patterns", "spread"}) {
    std::string const path = BERTH_TEST_DATA "/e8f640c/results_" + suite + ".json";
    SCOPED_TRACE(path);
    auto const stored = nlohmann::json::parse(std::ifstream(path));
    bench::SavedReport const report = bench::read_report(path);
    EXPECT_THAT(report.commit, StartsWith("e8f640c"));
    EXPECT_THAT(report.conditions, Contains(Pair("suite", suite)));
    EXPECT_THAT(report.conditions, Contains(Pair("device", "OpenMP, 2 threads")));
    EXPECT_THAT(report.conditions, Contains(Pair("--cache", "warm")));
    for (auto const& [name, version] : stored.at("versions").items()) {
      EXPECT_EQ(report.conditions.at(name), version.get<std::string>());
    }
    ASSERT_EQ(report.rows.size(), stored.at("results").size());
    for (std::size_t i = 0; i < report.rows.size(); ++i) {
      expect_read_whole(report.rows[i], stored.at("results").at(i));
    }
  }
}

TEST(BenchCompare, NeedsIntervalsThatAreAThresholdApart) {
  EXPECT_EQ(verdict_on(file_with(10, 0.1), file_with(11, 0.1)), "slower: ");
  EXPECT_EQ(verdict_on(file_with(11, 0.1), file_with(10, 0.1)), "faster: ");
  EXPECT_EQ(verdict_on(file_with(10, 1), file_with(12, 1)), "cannot tell: within the noise");
  EXPECT_EQ(verdict_on(file_with(10, 0.01), file_with(10.3, 0.01)),
            "cannot tell: within the threshold");
  EXPECT_EQ(verdict_on(file_with(10, 0.01), file_with(10.3, 0.01), {.threshold = 0.01}),
            "slower: ");
}

TEST(BenchCompare, AllowsForTheCostOfALaunchToMove) {
  std::string const a = file_with(0.012, 1e-4);
  EXPECT_EQ(verdict_on(a, file_with(0.016, 1e-4)), "cannot tell: within the slack for a launch");
  EXPECT_EQ(verdict_on(a, file_with(0.016, 1e-4), {.slack_seconds = 0}), "slower: ");
  EXPECT_EQ(verdict_on(a, file_with(0.019, 1e-4)), "slower: ");
  EXPECT_EQ(verdict_on(file_with(0.004, 1e-4), file_with(0.002, 1e-4)), "faster: ");
}

TEST(BenchCompare, TakesTheWholeRangeOfAnOlderOrADisturbedRun) {
  for (char const* const more : {R"({"lower_seconds": null, "upper_seconds": null})",
                                 R"({"lower_seconds": 5})", R"({"warnings": ["contention: x"]})"}) {
    EXPECT_THAT(verdict_on(file_with(10, 0.3, more), file_with(11, 0.1)),
                MatchesRegex("cannot tell: within the noise; A .* whole range counts"));
    EXPECT_THAT(verdict_on(file_with(10, 0.3, more), file_with(20, 0.1)), StartsWith("slower: A"));
  }
}

TEST(BenchCompare, SaysWhatKeepsItFromTelling) {
  auto const against = [](char const* more) {
    return verdict_on(file_with(10, 0.1, R"({"size": 8})"), file_with(90, 0.1, more));
  };
  EXPECT_EQ(against(R"({"samples": 5})"), "cannot tell: B has 5 of the 6 samples needed");
  EXPECT_EQ(against(R"({"lower_seconds": null, "min_seconds": null})"),
            "cannot tell: B does not give its spread");
  EXPECT_EQ(against(R"({"status": "unsupported", "reason": "no such call"})"),
            "cannot tell: unsupported in B: no such call");
  EXPECT_EQ(against(R"({"median_seconds": 0})"), "cannot tell: B has no usable time");
  EXPECT_EQ(against(R"({"median_seconds": null})"), "cannot tell: B has no usable time");
  EXPECT_EQ(against(R"({"size": 9})"), "cannot tell: the sizes differ: 8 and 9");
  EXPECT_EQ(against(R"({"clock": "events"})"), "slower: ");
  EXPECT_THAT(verdict_on(file_with(0.012, 1e-5), file_with(0.004, 1e-5, R"({"clock": "events"})")),
              StartsWith("cannot tell: timed by different clocks"));
}

TEST(BenchCompare, ListsRowsOfOneSideAndHowTheRunsDiffer) {
  auto a = parse_report(file_with(10, 0.1));
  auto b = a;
  a.rows.push_back(a.rows.front());
  b.rows.push_back({.name = "scan", .implementation = "cub", .median = 1.0});
  a.conditions = {{"device", "H100"}, {"--cache", "warm"}, {"Berth", "1"}};
  b.conditions = {{"device", "H200"}, {"--cache", "cold"}, {"Berth", "1"}, {"CUB", "3"}};
  std::ostringstream out;
  write_table(out, compare_reports(a, b));
  EXPECT_THAT(out.str(), HasSubstr("caution: --cache differs: warm in A, cold in B\n"
                                   "caution: device differs: H100 in A, H200 in B\n"
                                   "caution: only one file has: CUB 3 (B)\n"));
  EXPECT_THAT(out.str(), ContainsRegex("threshold\nsum .* only in A\nscan .* only in B\n"
                                       "0 faster, 0 slower, 3 cannot tell"));
}

TEST(BenchCompare, SeldomTakesNoiseForAChangeAndFindsARealOne) {
  std::mt19937 random(5);
  auto const run = [&](double seconds) {
    auto const share = [&] { return static_cast<double>(random()) * 0x1p-32; };
    double const level = seconds * (0.98 + 0.04 * share());
    std::vector<double> samples(30);
    for (double& each : samples) each = level * (share() < 0.02 ? 20 : 1 + 0.05 * share());
    Timing const timing = detail::summarise(samples, 1);
    bench::SavedRow const row{.name = "sum",
                              .implementation = "berth",
                              .median = timing.median,
                              .confidence = bench::Interval{timing.lower, timing.upper},
                              .samples = 30};
    return bench::SavedReport{.file = {}, .rows = {row}};
  };
  for (int i = 0; i < 300; ++i) {
    auto const a = run(1);
    ASSERT_EQ(compare_reports(a, run(1)).changes.at(0).verdict, Verdict::cannot_tell);
    auto const b = run(1.2);
    ASSERT_EQ(compare_reports(a, b).changes.at(0).verdict, Verdict::slower);
    ASSERT_EQ(compare_reports(b, a).changes.at(0).verdict, Verdict::faster);
  }
}

TEST(BenchCompare, ReadsFilesAsTheyAreSaved) {
  std::string const clean = file_with(10, 0.1);
  std::string wide = "\xFF\xFE";
  for (char const c : clean) wide += {c, '\0'};
  for (std::string const& saved : {"\xEF\xBB\xBF" + clean, "\r\n" + clean + "\r\n", wide}) {
    EXPECT_EQ(parse_report(saved).rows.at(0).median, 0.01);
  }
}

TEST(BenchCompare, NamesWhatIsWrongWithAFile) {
  EXPECT_FAILS(parse_report(" \n"), "it is empty");
  EXPECT_FAILS(parse_report("case,implementation\r\n"), "not the JSON", "case,implementation");
  EXPECT_FAILS(parse_report(std::string("\x1F\x8B\x08\x01\0\0", 6)), "compressed");
  EXPECT_FAILS(parse_report("{\n\"format\": 1,"), "cut short", "line 2");
  EXPECT_FAILS(parse_report(R"({"format": 1e999})"), "damaged");
  EXPECT_FAILS(parse_report(R"({"format": 2, "results": 7})"), "format 2", "newer");
  EXPECT_FAILS(parse_report(R"({"format": 1})"), "lacks 'results'");
  EXPECT_FAILS(parse_report(R"({"format": 1, "results": []})"), "empty");
  EXPECT_FAILS(parse_report(R"({"format": 1, "results": [3]})"), "result 1", "lacks 'case'");
  EXPECT_FAILS(parse_report(file_with(1, 0, R"({"median_seconds": "1"})")),
               "must be a JSON number");
  EXPECT_FAILS(parse_report(file_with(1, 0, R"({"samples": 1e300})")), "'samples' cannot be");
  EXPECT_FAILS(parse_report(file_with(1, 0, R"({"status": "OK"})")), "'status' must be ok");
  EXPECT_FAILS(parse_report("{\"a\": " + std::string(1 << 20, '[')), "limit of 16 levels");
  EXPECT_FAILS(parse_report(std::string(bench::max_saved_bytes + 1, ' ')), "limit of 16 MiB");
  EXPECT_FAILS(bench::read_report(TempDir()), "directory");
  EXPECT_FAILS(bench::read_report("/no/such/file.json"), "/no/such/file.json: cannot open");
}

TEST(BenchCompare, ADamagedFileGivesAnErrorOrAComparison) {
  std::string const clean = file_with(10, 0.1, R"({"warnings": ["drift: x"], "size": 4})");
  std::string_view const marks = "\"\\[]{},:-e09.n\xFF";
  std::mt19937 random(7);
  int read = 0;
  for (int i = 0; i < 3000; ++i) {
    std::string damaged = clean;
    std::size_t const at = random() % clean.size();
    std::size_t const dropped = random() % 3;
    damaged.replace(at, dropped, 1, marks[random() % marks.size()]);
    try {
      EXPECT_THAT(verdict_on(clean, damaged), MatchesRegex("(faster|slower|cannot tell): .*"));
      ++read;
    } catch (Error const& error) {
      EXPECT_STRNE(error.what(), "");
    }
  }
  EXPECT_THAT(read, AllOf(Gt(300), Lt(2700)));
}

}  // namespace
}  // namespace berth::test
