// The file under many writers, and in awkward places.

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "tools/cache/fixtures.hpp"

namespace berth::test {
namespace {

using namespace std::chrono_literals;
using CacheFile = InFolder;

/// The next write past `bytes` is cut there, and the one after it calls `handler`.
void limit_writes(rlim_t bytes, void (*handler)(int)) {
  rlimit const limit{bytes, bytes};
  if (std::signal(SIGXFSZ, handler) == SIG_ERR || setrlimit(RLIMIT_FSIZE, &limit) != 0) _exit(2);
}

void die_within_the_next_write() {
  limit_writes(100, [](int) { std::raise(SIGKILL); });
}

constexpr std::size_t writers = 16;
constexpr int entries_each = 12;

std::string label_of(std::size_t writer, int number) {
  return std::to_string(writer) + "/" + std::to_string(number);
}

// Of every four writers, one dies with the new file half written and the lock held, and one is
// killed from outside, wherever it then is.
void write_entries(std::size_t writer, std::atomic<int>& completed) {
  for (int number = 0; number < entries_each || writer % 4 == 1; ++number) {
    if (writer % 4 == 0 && number == 1 + static_cast<int>(writer / 2)) die_within_the_next_write();
    keep_tuning(entry_for(label_of(writer, number)), FileAccess::later);
    if (!save_tuning_cache() || number > 2000) _exit(3);
    ++completed;
  }
}

TEST_F(CacheFile, SixteenWritersSomeKilledLoseNoCompletedEntry) {
  using Counts = std::array<std::atomic<int>, writers>;
  void* const shared =
      mmap(nullptr, sizeof(Counts), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(shared, MAP_FAILED);
  Counts& completed = *new (shared) Counts{};
  std::array<pid_t, writers> children{};
  for (std::size_t i = 0; i < writers; ++i) {
    children[i] = start_child([&] { write_entries(i, completed[i]); });
  }

  std::size_t seen = 0;
  for (bool running = true; running; std::this_thread::sleep_for(1ms)) {
    running = false;
    for (std::size_t i = 0; i < writers; ++i) {
      if (i % 4 == 1 && completed[i] > static_cast<int>(i / 2)) kill(children[i], SIGKILL);
      siginfo_t ended{};
      waitid(P_PID, static_cast<id_t>(children[i]), &ended, WEXITED | WNOHANG | WNOWAIT);
      running = running || ended.si_pid == 0;
    }
    std::size_t const before = seen;
    EXPECT_NO_THROW(seen = labels_in(file).size());
    EXPECT_GE(seen, before);
  }

  file_entry(file, entry_for("last"));
  auto const labels = labels_in(file);
  for (std::size_t i = 0; i < writers; ++i) {
    EXPECT_EQ(ending_of(children[i]), i % 4 < 2 ? -SIGKILL : 0) << i;
    for (int number = 0; number < completed[i]; ++number) {
      EXPECT_THAT(labels, Contains(label_of(i, number)));
    }
  }
  EXPECT_THAT(names(), ElementsAre("tunings.json", "tunings.json.berth-lock"));
  munmap(shared, sizeof(Counts));
}

TEST_F(CacheFile, KilledWritersLeaveOneTemporaryFileAtMost) {
  put_text(file, sample_text());
  for (int round = 0; round < 3; ++round) {
    pid_t const child = start_child([&] {
      die_within_the_next_write();
      file_entry(file, entry_for("lost"));
    });
    EXPECT_EQ(ending_of(child), -SIGKILL);
    EXPECT_EQ(text_of(file), sample_text());
    EXPECT_EQ(names().size(), 3);
  }
}

TEST_F(CacheFile, StaysWholeWhenAWriteFails) {
  put_text(file, sample_text());
  pid_t const child = start_child([&] {
    limit_writes(100, SIG_IGN);
    file_entry(file, entry_for("lost"));
  });
  EXPECT_EQ(ending_of(child), 1);
  EXPECT_EQ(text_of(file), sample_text());
  EXPECT_EQ(names().size(), 2);
}

TEST_F(CacheFile, TheLockAlsoPartsThreads) {
  std::vector<std::jthread> threads(4);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::jthread([&, i] {
      for (int number = 0; number < 8; ++number) file_entry(file, entry_for(label_of(i, number)));
    });
  }
  threads.clear();
  EXPECT_EQ(labels_in(file).size(), 32);
}

TEST_F(CacheFile, AStoppedHolderOfTheLockStopsNoReaderAndNoWriterForLong) {
  put_text(file, sample_text());
  pid_t const holder =
      start_child([&] { update_cache_file(file, [](CacheContents&) { std::raise(SIGSTOP); }); });
  EXPECT_EQ(waitpid(holder, nullptr, WUNTRACED), holder);
  auto const edit = [](CacheContents&) {};
  EXPECT_EQ(labels_in(file).size(), 2);
  EXPECT_FAILS(update_cache_file(file, edit, 20ms), file, "stays locked");
  kill(holder, SIGKILL);
  EXPECT_EQ(ending_of(holder), -SIGKILL);
  EXPECT_NO_THROW(update_cache_file(file, edit, 20ms));
}

TEST_F(CacheFile, KeepsPermissionsAndUnknownFields) {
  put_text(file, sample_text());
  fs::permissions(file, fs::perms{0660});
  file_entry(file, entry_for("new"));
  EXPECT_EQ(fs::status(file).permissions(), fs::perms{0660});
  EXPECT_EQ(fs::status(file + ".berth-lock").permissions(), fs::perms{0660});
  EXPECT_THAT(text_of(file), StartsWith(replaced(sample_text(), "\n]}\n", ",\n")));
}

TEST_F(CacheFile, RespectsAReadOnlyFile) {
  if (geteuid() == 0) GTEST_SKIP() << "root may write any file";
  put_text(file, sample_text());
  fs::permissions(file, fs::perms{0444});
  EXPECT_FAILS(file_entry(file, entry_for("new")), "cannot be written: Permission denied");
  EXPECT_EQ(text_of(file), sample_text());
}

TEST_F(CacheFile, FollowsLinksAndMakesFolders) {
  fs::create_symlink("middle", file);
  fs::create_symlink("a/b/real.json", folder + "/middle");
  file_entry(file, entry_for("first"));
  file_entry(file, entry_for("second"));
  EXPECT_THAT(labels_in(folder + "/a/b/real.json"), ElementsAre("first", "second"));
  EXPECT_THAT(names(), ElementsAre("a", "middle", "tunings.json"));
}

TEST_F(CacheFile, NeverReplacesWhatIsNoRegularFile) {
  ASSERT_EQ(mkfifo((folder + "/fifo").c_str(), 0600), 0);
  fs::create_directory(folder + "/folder");
  fs::create_symlink("fifo", folder + "/link");
  for (char const* const name : {"/fifo", "/folder", "/link", "/missing/"}) {
    EXPECT_FAILS(read_cache_file(folder + name), name, "not a regular file");
    EXPECT_FAILS(file_entry(folder + name, entry_for("a")), name, "not a regular file");
  }
  fs::create_symlink("loop", folder + "/loop");
  EXPECT_FAILS(file_entry(folder + "/loop", entry_for("a")), "symbolic links");
  EXPECT_TRUE(fs::is_fifo(folder + "/link"));
  EXPECT_THAT(names(), ElementsAre("fifo", "folder", "link", "loop"));
}

TEST_F(CacheFile, RefusesAHugeFile) {
  put_text(file, sample_text());
  fs::resize_file(file, std::uintmax_t{3} << 30);
  EXPECT_FAILS(read_cache_file(file), file, "larger than 8 MiB");
}

}  // namespace
}  // namespace berth::test
