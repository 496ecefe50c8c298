// The three programs, run as a user runs them.

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include "common/gpu.hpp"

namespace berth::test {
namespace {

using nlohmann::json;
using namespace ::testing;

struct Finished {
  int status = 0;
  std::string output;  ///< Standard output and standard error.
};

/// BERTH_PROGRAMS names another folder with the programs, such as an installed one.
Finished run(std::string const& command) {
  char const* const folder = std::getenv("BERTH_PROGRAMS");
  std::string const line = "'" + std::string(folder != nullptr ? folder : BERTH_TEST_PROGRAMS) +
                           "'/" + command + " 2>&1";
  FILE* const pipe = popen(line.c_str(), "r");
  if (pipe == nullptr) throw Error("cannot run " + line);
  Finished result;
  for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) {
    result.output += static_cast<char>(c);
  }
  int const status = pclose(pipe);
  result.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  return result;
}

json json_of(std::string const& command) {
  Finished const result = run(command + " --json");
  EXPECT_EQ(result.status, 0) << result.output;
  return json::parse(result.output);
}

void expect_ending(std::string const& command, int status, std::string const& message) {
  Finished const result = run(command);
  EXPECT_EQ(result.status, status) << command;
  EXPECT_THAT(result.output, HasSubstr(message)) << command;
}

bool has_gpu() {
  return !json_of("berth devices")["gpus"].empty();
}

class TempFile {
 public:
  TempFile(std::string const& name, std::string const& text)
      : path_(TempDir() + std::to_string(getpid()) + name) {
    std::ofstream(path_) << text;
  }
  TempFile(TempFile const&) = delete;
  TempFile& operator=(TempFile const&) = delete;
  ~TempFile() { std::remove(path_.c_str()); }

  [[nodiscard]] std::string argument() const { return " '" + path_ + "' "; }
  [[nodiscard]] std::string const& path() const { return path_; }

 private:
  std::string path_;
};

TEST(Programs, HaveHelp) {
  for (std::string const program : {"berth", "berth plan", "berth devices", "berth-neighbors",
                                    "berth-bench", "berth-bench compare"}) {
    expect_ending(program + " --help", 0, "--json");
  }
}

TEST(BerthPlan, GivesThePlannersPlan) {
  auto const plan = plan_launch(known_device("a100"), {.registers = 40},
                                {.items = 5'000'000, .block_size = 96, .occupancy_percent = 25});
  std::string const command =
      "berth plan --device a100 --registers 40 --items 5000000 --block-size 96 --occupancy 025";
  EXPECT_EQ(run(command).output, PrintToString(plan));
  auto const printed = json_of(command);
  EXPECT_EQ(printed["resident_blocks"], 5);
  EXPECT_EQ(printed["dynamic_shared"], plan.dynamic_shared);
  EXPECT_EQ(printed["outcomes"][0]["status"], "honoured");
  EXPECT_EQ(
      json_of("berth plan --device h200 --team-size 8 --vector-length 4 --chunk 2")["block_size"],
      32);
}

TEST(BerthPlan, PlansReductionsAndScans) {
  auto const plan = plan_launch(
      known_device("h200"), {},
      {.items = 100'000'000, .pattern = Pattern::scan, .value_bytes = 8, .deterministic = true});
  EXPECT_EQ(run("berth plan --device h200 --scan 8 --deterministic").output, PrintToString(plan));
  auto const printed = json_of("berth plan --device h200 --reduce 16");
  EXPECT_EQ(printed["pattern"], "reduce");
  EXPECT_EQ(printed["temporary_bytes"], 64 + 16 * printed["grid_size"].get<int>());
}

TEST(BerthPlan, PlansForAmd) {
  auto const printed = json_of("berth plan --device mi300x --scalar-registers 102");
  EXPECT_EQ(printed["scalar_registers"], 102);
  EXPECT_EQ(printed["limit"], "scalar registers");
  EXPECT_TRUE(printed["carveout_percent"].is_null());
  EXPECT_EQ(json_of("berth plan --device mi250x --registers 512")["resident_warps"], 4);
  expect_ending("berth plan --device rx7900xtx --registers 257", 1, "from 0 to 256");
}

TEST(BerthPlan, NamesWhatIsWrong) {
  expect_ending("berth plan --device h200 --occupancy 101", 2, "from 0 to 100");
  expect_ending("berth plan --device h200 --occupancy -1", 2, "from 0 to 100");
  expect_ending("berth plan --device h200 --occupancy 0.25", 2, "whole number");
  expect_ending("berth plan --device h200 --scan 513", 1, "from 1 to 512");
  expect_ending("berth plan --device h200 --scan 4 --teams", 1, "a scan runs over a range");
  expect_ending("berth plan --device h200 --scan 4 --reduce 4", 2, "excludes");
  expect_ending("berth plan --device h300", 1, "known devices are");
  expect_ending("berth plan --device h200 --scratch 232449", 1, "maximum of 232448");
}

TEST(BerthDevices, ListsTheKnownDevices) {
  EXPECT_EQ(json_of("berth devices")["known"].size(), known_devices().size());
  if (!has_gpu()) expect_ending("berth devices --verify", 1, "needs a GPU");
}

TEST(BerthDevices, VerifiesThePresentGpu) {
  if (!has_gpu()) GTEST_SKIP() << "no GPU is present";
  auto const verification = json_of("berth devices --verify")["gpus"][0]["verification"];
  EXPECT_GT(verification["launches"], 1000);
  EXPECT_EQ(verification["misses"], json::array());
}

std::string gpu_space() {
  return BERTH_APPS_HIP != 0 ? "hip" : "cuda";
}

class BerthNeighbors : public TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == gpu_space() && !has_gpu()) GTEST_SKIP() << "no GPU is present";
    if (GetParam() == "openmp" && BERTH_HAS_OPENMP == 0) GTEST_SKIP() << "this build has no OpenMP";
  }

  static std::string program() { return "berth-neighbors --space " + GetParam(); }
};

INSTANTIATE_TEST_SUITE_P(On, BerthNeighbors, Values("serial", "openmp", gpu_space()),
                         [](auto const& each) { return each.param; });

TEST_P(BerthNeighbors, CountsALatticeFarFromTheOrigin) {
  // Map coordinates, which single precision could not tell apart. The name is not UTF-8.
  std::string text;
  for (int i = 0; i < 1000; ++i) {
    text += std::to_string(5e7 + 0.25 * (i % 10)) + " " + std::to_string(0.25 * (i / 10 % 10)) +
            " " + std::to_string(0.0025 * (i - i % 100)) + "\n";
  }
  TempFile const file("lattice \xE9.xyz", text);
  auto const result =
      json_of(program() + file.argument() + "--radius 0.25 --nearest 4 --occupancy 25");
  EXPECT_EQ(result["points"], 1000);
  EXPECT_EQ(result["pairs"], 1000 + 2 * 3 * 900);
  EXPECT_EQ(result["nearest"]["mean_distance"], 0.25);
  EXPECT_EQ(result["plan"]["outcomes"][0]["status"],
            GetParam() == gpu_space() ? "honoured" : "ignored");
}

TEST_P(BerthNeighbors, SweepsAndAgreesWithSerial) {
  std::string const input = " --generate 3000 --clustered --radius 0.05";
  auto const result = json_of(program() + input + " --sweep");
  EXPECT_EQ(result["pairs"], json_of("berth-neighbors --space serial --unsorted" + input)["pairs"]);
  ASSERT_GT(result["sweep"].size(), 5U);
  for (auto const& row : result["sweep"]) {
    EXPECT_GT(row["lower_seconds"], 0);
    EXPECT_THAT(row["seconds"], AllOf(Ge(row["lower_seconds"]), Le(row["upper_seconds"])));
    EXPECT_EQ(row["measured"], GetParam() == gpu_space() ? row["predicted"] : json());
  }
  EXPECT_EQ(result["sweep"][4]["asked"], 25);
  EXPECT_EQ(result["sweep"][4]["predicted"], 25);
}

TEST_P(BerthNeighbors, ClustersAcrossAPeriodicEdge) {
  TempFile const file("friends.xyz", "-4.9 0 0\n0 0 0\n4.9 0 0\n0 0.25 0\n0 0.5 0\n2 2 2\n");
  TempFile const labels("labels.txt", "");
  std::string const command =
      program() + file.argument() + "--clusters 0.3 --labels" + labels.argument();
  auto const open = json_of(command);
  EXPECT_EQ(open["clusters"], 1);
  EXPECT_EQ(open["largest"], 3);
  EXPECT_EQ(open["alone"], 3);
  EXPECT_EQ(json_of(command + "--periodic open,10,10")["clusters"], 1);
  EXPECT_EQ(json_of(command + "--periodic 10 --float --occupancy 25")["clusters"], 2);
  expect_ending(command + "--periodic=-5:5,open,open", 0,
                "2 clusters, the largest of 3 points; 1 points alone");
  std::ifstream written(labels.path());
  EXPECT_THAT(std::vector<int>(std::istream_iterator<int>(written), {}),
              ::testing::ElementsAre(0, 1, 0, 1, 1, 5));

  expect_ending(command + "--periodic 0.5", 1, "too large for the periodic box");
  expect_ending(command + "--periodic 3:1", 2, "LOWER:UPPER");
  expect_ending(command + "--periodic 1,2", 2, "or three");
  expect_ending(program() + file.argument() + "--clusters 1 --labels" + file.argument(), 2,
                "overwrite the points");
  expect_ending(program() + file.argument() + "--clusters 1 --labels /dev/full", 1,
                "cannot write /dev/full");
}

TEST(BerthNeighborsUsage, NamesWhatIsWrong) {
  TempFile const bad("bad.csv", "x,y,z\n1,2,3\n4,nan,6\n");
  expect_ending("berth-neighbors --radius 1" + bad.argument(), 1, "bad.csv: line 3: y is NaN");
  expect_ending("berth-neighbors --radius 1", 2, "file or --generate");
  expect_ending("berth-neighbors --generate 5", 2, "--radius");
  expect_ending("berth-neighbors --generate 5 --radius nan", 2, "finite");
  expect_ending("berth-neighbors --generate 5 --radius=-1", 2, "0 or more");
  expect_ending("berth-neighbors --generate 5 --nearest 6", 1, "exceeds the number of points");
  expect_ending("berth-neighbors --generate 5 --radius 1 --space sycl", 2, "sycl");
  for (std::string const space : {"cuda", "hip"}) {
    if (space == gpu_space() && has_gpu()) continue;
    expect_ending("berth-neighbors --generate 5 --radius 1 --space " + space, 1, "no");
  }
}

void expect_results(json const& report, std::string const& first_case) {
  EXPECT_EQ(report["format"], 1);
  EXPECT_THAT(report["commit"].get<std::string>(), MatchesRegex("[0-9a-f]{40}|unknown"));
  EXPECT_EQ(report["results"][0]["case"], first_case);
  EXPECT_EQ(report["results"][0]["implementation"], "berth");
  for (auto const& row : report["results"]) {
    EXPECT_THAT(row["status"], AnyOf("ok", "unsupported")) << row;
    EXPECT_EQ(row.value("median_seconds", 0.0) > 0, row["status"] == "ok") << row;
    EXPECT_EQ(row.contains("reason"), row["status"] != "ok") << row;
  }
}

TEST(BerthBench, WritesItsResults) {
  expect_results(json_of("berth-bench bvh --points 2000 --repeats 1"), "build/uniform");
  auto const patterns = json_of("berth-bench patterns --filter 2^16 --repeats 1");
  expect_results(patterns, "reduce/int32/2^16");
  EXPECT_GT(patterns["results"][0]["temporary_bytes"], 0);
  auto const spread = json_of("berth-bench spread --points 4000 --filter 3d/24/4000 --repeats 1");
  expect_results(spread, "execute/3d/24/4000");
  EXPECT_GT(spread["results"][0]["points_per_second"], 0);
  for (std::string const step : {"plan", "set_points", "both", "interpolate"}) {
    EXPECT_THAT(spread.dump(), ::testing::HasSubstr('"' + step + "/3d/24/4000"));
  }
  TempFile const file("results.json", "earlier");
  expect_ending("berth-bench launch --filter launch/hint --repeats 1 --json" + file.argument(), 0,
                "raw");
  expect_results(json::parse(std::ifstream(file.path())), "launch/hint");
}

TEST(BerthBench, TimesStepsOfParticleCodes) {
  auto const report = json_of("berth-bench spread --points 500 --filter random/float --repeats 1");
  bool const on_host = report["results"][0].contains("threads");
  expect_results(report, on_host ? "pic/random/float/threads=1" : "pic/random/float");
  for (std::string const step : {"pic-deposit", "pic-gather", "pme"}) {
    EXPECT_THAT(report.dump(), ::testing::HasSubstr('"' + step + "/random/float"));
  }
}

TEST(BerthBench, TimesHistograms) {
  auto const report = json_of("berth-bench histogram --points 1000 --repeats 1");
  bool const on_host = report["results"][0].contains("threads");
  expect_results(report, on_host ? "dense/threads=1" : "dense");
  std::string timed;
  for (auto const& row : report["results"]) {
    if (row["status"] != "ok") continue;
    timed += row["case"].get<std::string>() + ' ' + row["implementation"].get<std::string>() + ';';
  }
  for (std::string const series : {"dense", "sparse", "nodes"}) {
    for (char const* const name :
         {" berth;", " berth/atomic;", " berth/private;", " berth/owned;"}) {
      EXPECT_THAT(timed, ::testing::HasSubstr(series + (on_host ? "/threads=1" : "") + name));
    }
  }
  EXPECT_EQ(timed.find("skewed raw;") == std::string::npos, on_host);
  std::string const serial = "berth-bench histogram --space serial --points 100 --filter dense ";
  expect_ending(serial + "--budget 0.01", 0, "dense   berth/atomic");
  expect_ending(serial + "--no-variants --precision 0.5", 0, "at most 1.5 s a case");
}

TEST(BerthBench, WritesCsvAndComparesTwoRuns) {
  TempFile const a("a.json", "");
  TempFile const b("b.json", "");
  std::string const bench = "berth-bench launch --space serial --filter launch/plain ";
  expect_ending(bench + "--repeats 6 --csv --json" + a.argument(), 0,
                "\r\n\"launch/plain\",\"raw\"");
  expect_ending(bench + "--cache cold --budget 0.01 --precision 0.1 --json" + b.argument(), 0,
                "cold cache, sampled to 10%");
  auto const first = json::parse(std::ifstream(a.path()));
  EXPECT_EQ(first["results"][0]["samples"], 6);
  EXPECT_FALSE(first.contains("partial"));
  EXPECT_EQ(first["versions"]["Berth"], BERTH_VERSION);

  std::string const compare = "berth-bench compare" + a.argument();
  expect_ending(compare + b.argument(), 0, "--cache differs: warm in A, cold in B");
  EXPECT_EQ(json_of(compare + a.argument())["results"][0]["verdict"], "cannot tell");
  expect_ending(compare + b.argument() + "--json" + a.argument(), 1, "would overwrite");
  expect_ending(compare + "/dev/zero", 1, "/dev/zero: it is larger than the limit");
  expect_ending(compare, 2, "B is required");
  expect_ending(bench + "--json" + a.argument() + "--csv" + a.argument(), 1, "the same file");
  EXPECT_EQ(json::parse(std::ifstream(a.path())), first);
}

TEST(BerthBench, KeepsTheFinishedCasesWhenItIsCutOff) {
  for (std::string const signal : {"TERM", "KILL"}) {
    TempFile const results("cut.json", "");
    TempFile const table("cut.csv", "");
    // The whole suite would take minutes. The signal comes once both files have a case.
    Finished const cut =
        run("berth-bench patterns --space serial --repeats 20 --json" + results.argument() +
            "--csv" + table.argument() + "& while [ ! -s" + table.argument() +
            "] && kill -0 $!; do sleep 0.05; done; kill -" + signal + " $!; wait $!");
    EXPECT_EQ(cut.status, 128 + (signal == "TERM" ? SIGTERM : SIGKILL));
    if (signal == "TERM") {
      EXPECT_THAT(cut.output, AllOf(HasSubstr("reduce/int32/2^12"), HasSubstr("partial run")));
    }
    auto const report = json::parse(std::ifstream(results.path()));
    EXPECT_EQ(report["partial"], true);
    expect_results(report, "reduce/int32/2^12");
    std::ifstream lines(table.path());
    EXPECT_THAT(std::string(std::istreambuf_iterator<char>(lines), {}),
                AllOf(HasSubstr(",partial\r\n"), EndsWith(",true\r\n")));
    expect_ending("berth-bench compare" + results.argument() + results.argument(), 0,
                  "caution: B is a partial run");
  }
}

TEST(BerthBench, NamesWhatIsWrong) {
  expect_ending("berth-bench launch --json --csv", 2, "both");
  expect_ending("berth-bench launch --repeats 3 --budget 1", 2, "excludes");
  expect_ending("berth-bench launch --budget nan", 2, "must be a number from");
  expect_ending("berth-bench launch --precision 5%", 2, "must be a number from");
  expect_ending("berth-bench launch --cache hot", 2, "cold");
  expect_ending("berth-bench gemv", 2, "launch");
  expect_ending("berth-bench launch --filter nothing", 1, "no case");
  expect_ending("berth-bench launch --json /no/such/folder/results.json", 1, "cannot write");
}

}  // namespace
}  // namespace berth::test
