// Makes the launches of the scene that its argument names, for profile_test.py.

#include <cfenv>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

#include <berth/berth.hpp>

namespace {

using namespace berth;
using Host = DefaultHostSpace;

void nap(int milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

/// Sleeps in one item, which no load on the machine can shorten.
struct Nap {
  int item = -1;
  int milliseconds = 0;

  void operator()(int i) const {
    if (i == item) nap(milliseconds);
  }
  void operator()(int i, int& sum) const { sum += i; }
  void operator()(int i, int& sum, bool /*final*/) const { sum += i; }
};

void launch_one(std::string_view label, int milliseconds = 0) {
  parallel_for(label, RangePolicy(Serial{}, 0, 1), Nap{0, milliseconds});
}

void phases() {
  {
    Region const load("load");
    nap(20);
  }
  Region const compute("compute");
  RangePolicy const range(Host{}, 0, 100);
  for (int step = 0; step < 3; ++step) {
    Region const each("step");
    launch_one("sleep", 2);
    int sum = 0;
    parallel_reduce("sum", range, Nap{}, sum);
    parallel_scan("offsets", range, Nap{}, sum);
  }
  launch_one("sleep");
  std::puts("done");
}

void brief() {
  Region const outer("outer");
  launch_one("one");
}

void counted() {
  std::vector<int> sums(10);
  auto const add = [](int /*i*/, Scatter<int> const& target) {
    for (int k = 0; k < 1000; ++k) target.add(k % 10, 1);
  };
  parallel_scatter("counted", RangePolicy(Host{}, 0, 1000), add, sums);
}

void hints() {
  for (int const threads : {1, 1, 100'000}) {
    parallel_for(
        "hinted",
        prefer(RangePolicy(Host{}, 0, threads), ThreadCount{threads}, DesiredOccupancy{25}), Nap{});
  }
  try {
    parallel_for("refused", require(RangePolicy(Host{}, 0, 1), ThreadCount{100'000}), Nap{});
  } catch (Error const&) {
    launch_one("afterwards");
  }
}

void uneven() {
  for (int call = 0; call < 5; ++call) {
    parallel_for("uneven", RangePolicy(Host{}, 0, 100), Nap{99, 40});
  }
}

void barrier() {
  parallel_for("barrier", TeamPolicy(Host{}, 1, 2), [](TeamMember const& member) {
    if (member.team_rank() == 0) nap(200);
    member.team_barrier();
  });
}

struct SlowJoin {
  void operator()(int i, int& sum) const { sum += i; }
  static void init(int& sum) { sum = 0; }
  static void join(int& sum, int const& other) {
    if (other == 1) nap(50);
    sum += other;
  }
};

void merging() {
  int sum = 0;
  for (int call = 0; call < 5; ++call) {
    parallel_reduce("merging", RangePolicy(Host{}, 0, 2), SlowJoin{}, sum);
  }
}

void nested() {
  parallel_for("outer", RangePolicy(Host{}, 0, 4), [](int /*item*/) {
    Region const unseen("unseen");
    parallel_for("inner", RangePolicy(Host{}, 0, 100), Nap{});
  });
}

void user_threads() {
  Region const own("main");
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([] {
      Region const work("work");
      for (int call = 0; call < 500; ++call) launch_one("shared");
    });
  }
}

/// A label for each line of standard input, in hexadecimal.
void labels() {
  std::string label;
  for (int digit = std::getchar(); digit != EOF; digit = std::getchar()) {
    if (digit == '\n') {
      Region const region(label);
      parallel_for(label, prefer(RangePolicy(Host{}, 0, 1), DesiredOccupancy{25}), Nap{});
      label.clear();
    } else {
      std::string const pair{static_cast<char>(digit), static_cast<char>(std::getchar())};
      label += static_cast<char>(std::stoi(pair, nullptr, 16));
    }
  }
}

void unruly() {
  auto first = std::make_unique<Region>("first");
  auto second = std::make_unique<Region>("second");
  first.reset();
  launch_one("in second");
  std::jthread([&] { second.reset(); }).join();
  launch_one("in none");

  pid_t const child = fork();
  if (child == 0) {
    launch_one("child");
    std::exit(0);
  }
  if (child < 0 || waitpid(child, nullptr, 0) != child || chdir("/") != 0) std::abort();
  Region const open("open at exit");
  launch_one("last");
  std::exit(3);
}

void ten_million() {
  Region const all("all");
  for (int call = 0; call < 10'000'000; ++call) launch_one(std::to_string(call));
}

/// Prints the labels that two plans got, after a program has made up very many.
void explained() {
  auto const label_of = [](std::string const& label) {
    return std::string(explain(label, RangePolicy(Serial{}, 0, 1), Nap{}).label);
  };
  std::string const padding(1000, '.');
  label_of("first");
  for (int call = 0; call < 10'000; ++call) label_of(padding + std::to_string(call));
  std::printf("%s, %s\n", label_of("first").c_str(), label_of(padding + "the last").c_str());
}

/// Launches of every kind of row, with floating-point traps on until the profile is written.
void trapping() {
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  {
    Region const empty("empty");
  }
  parallel_for("none", RangePolicy(Host{}, 0, 0), Nap{});
  hints();
  phases();
}

}  // namespace

int main(int argc, char** argv) {
  std::map<std::string, void (*)()> const scenes{
      {"barrier", barrier}, {"brief", brief},
      {"counted", counted}, {"explained", explained},
      {"hints", hints},     {"labels", labels},
      {"merging", merging}, {"nested", nested},
      {"phases", phases},   {"trapping", trapping},
      {"uneven", uneven},   {"ten_million", ten_million},
      {"unruly", unruly},   {"user_threads", user_threads}};
  auto const scene = scenes.find(argc == 2 ? argv[1] : "");
  if (scene == scenes.end()) return 2;
  scene->second();
}
