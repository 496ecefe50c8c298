// Berth in a host program that it does not control.

#include <barrier>
#include <cstdlib>
#include <fstream>
#include <thread>
#include <vector>

#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <berth/backends/gpu/process_state.hpp>
#include <berth/backends/host/fiber_stacks.hpp>

#include "backends/guest/library.hpp"
#include "backends/guest/plugin.hpp"
#include "support/spaces.hpp"

#if BERTH_HAS_OPENMP
#include <omp.h>
#endif

namespace berth::test {
namespace {

/// Whether launches of each kind that keeps memory in the thread give the right results.
template <class Space>
bool launches_work() {
  auto const range = prefer(RangePolicy(Space{}, 0, 100'000), Deterministic{});
  std::int64_t sum = 0;
  std::int64_t total = 0;
  int members = 0;
  std::vector<int> bins(4);
  parallel_reduce(range, [](int i, std::int64_t& part) { part += i; }, sum);
  parallel_scan(range, [](int i, std::int64_t& part, bool /*final*/) { part += i; }, total);
  parallel_scatter(range, [](int i, Scatter<int> const& to) { to.add(i % 4, 1); }, std::span(bins));
  parallel_reduce(
      TeamPolicy(Space{}, 3, 40),
      [](TeamMember const& member, int& count) {
        member.team_barrier();
        ++count;
      },
      members);
  return sum == 4'999'950'000 && total == sum && members == 120 && bins[3] == 25'000;
}

struct LaunchesWhenDestroyed {
  LaunchesWhenDestroyed() = default;
  LaunchesWhenDestroyed(LaunchesWhenDestroyed const&) = delete;
  LaunchesWhenDestroyed& operator=(LaunchesWhenDestroyed const&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): that fails the test too
  ~LaunchesWhenDestroyed() {
    if (!launches_work<DefaultHostSpace>()) std::_Exit(1);
    std::fputs("launched;", stderr);
  }
};

[[noreturn]] void launch_in_destructors() {
  mallopt(M_PERTURB, 0xA5);  // So that freed memory does not go on working.
  auto const use_thread = [] {
    thread_local LaunchesWhenDestroyed const outlives_berths_own;
    if (!launches_work<DefaultHostSpace>()) std::_Exit(2);
  };
  static LaunchesWhenDestroyed const at_exit;
  std::thread(use_thread).join();
  use_thread();
  std::exit(0);
}

TEST(Guest, LaunchesFromStaticAndThreadLocalDestructors) {
  ::testing::FLAGS_gtest_death_test_style = "threadsafe";
  EXPECT_EXIT(launch_in_destructors(), ::testing::ExitedWithCode(0), "(launched;){3}");
}

std::ptrdiff_t count_mappings() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator(maps), {}, '\n');
}

TEST(Guest, LargeTeamsOnManyThreadsLeaveMappingsForTheProgram) {
  constexpr int threads = 64;
  std::ptrdiff_t mappings = 0;
  std::barrier all_have_run(threads, [&]() noexcept { mappings = count_mappings(); });
  std::vector<int> counts(threads);
  std::vector<std::jthread> running;
  running.reserve(threads);
  for (int& count : counts) {
    running.emplace_back([&] {
      EXPECT_NO_THROW(parallel_for(TeamPolicy(Serial{}, 1, 512), [&](TeamMember const& member) {
        member.team_barrier();
        ++count;
      }));
      all_have_run.arrive_and_wait();
    });
  }
  running.clear();
  EXPECT_THAT(counts, ::testing::Each(512));
  EXPECT_LT(mappings, 16'000);
}

TEST(Guest, AnOverflowOfAStackWithoutAGuardPageEndsTheProgram) {
  ::testing::FLAGS_gtest_death_test_style = "threadsafe";
  detail::FiberStacks const stacks(detail::FiberStacks::most_guarded + 1);
  detail::FiberStack const last = stacks[detail::FiberStacks::most_guarded];
  ASSERT_FALSE(last.guarded);
  last.check_overflow();
  last.bottom[-8] = std::byte{1};
  EXPECT_DEATH(last.check_overflow(), "overflowed its stack");
}

#if BERTH_HAS_OPENMP

TEST(Guest, RunsOn256Threads) {
  int const before = omp_get_max_threads();
  omp_set_num_threads(256);
  EXPECT_TRUE(launches_work<OpenMP>());
  omp_set_num_threads(before);
}

TEST(Guest, AForkedChildCanLaunchOnSerial) {
  ASSERT_TRUE(launches_work<OpenMP>());
  pid_t const child = fork();
  if (child == 0) std::_Exit(launches_work<Serial>() ? 0 : 1);
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

#endif

TEST(Guest, AllCopiesOfBerthShareOneState) {
  Plugin const plugin;
  EXPECT_EQ(plugin.find<decltype(library_process_state)>("library_process_state")(),
            &detail::process_state());
  EXPECT_EQ(library_process_state(), &detail::process_state());
}

}  // namespace
}  // namespace berth::test
