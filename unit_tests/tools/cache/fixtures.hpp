// What the cache's tests share.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <berth/core/error.hpp>
#include <berth/tools/tune/cache/file.hpp>
#include <berth/tools/tune/cache/format.hpp>
#include <berth/tools/tune/cache/store.hpp>
#include <berth/tools/tune/cache/tuning_cache.hpp>

#include "support/errors.hpp"

namespace berth::test {

namespace fs = std::filesystem;
using namespace ::testing;
using namespace berth::detail;

inline std::string text_of(std::string const& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

inline void put_text(std::string const& path, std::string const& text) {
  std::ofstream(path, std::ios::binary) << text;
}

inline std::string replaced(std::string text, std::string const& from, std::string const& to) {
  return text.replace(text.find(from), from.size(), to);
}

/// Format 1 is released: this file never changes.
inline std::string sample_text() {
  return text_of(BERTH_TEST_DATA "/../tools/cache/format_1.json");
}

inline std::string newer_text() {
  return replaced(sample_text(), "\"format\": 1", "\"format\": 2");
}

inline CacheEntry entry_for(std::string const& label, std::int64_t block_size = 64) {
  return {.key = {.device = "GPU",
                  .driver = "13.0",
                  .label = label,
                  .kernel = "32 registers",
                  .work = "loop",
                  .size_class = 10,
                  .version = "1"},
          .settings = {{"block_size", block_size}}};
}

inline CacheContents numbered_entries(std::size_t count, std::size_t padding) {
  CacheContents contents;
  for (std::size_t i = 0; i < count; ++i) {
    contents.entries.push_back({entry_for(std::to_string(i) + std::string(padding, '.'))});
  }
  return contents;
}

/// Of the tuning that a launch would apply, or 0.
inline std::int64_t block_size_for(std::string const& label, FileAccess access = FileAccess::now) {
  auto const found = find_tuning(entry_for(label).key, access);
  return found ? found->settings.at("block_size") : 0;
}

/// As another process would add it.
inline void file_entry(std::string const& path, CacheEntry const& entry) {
  update_cache_file(path, [&](CacheContents& contents) { merge_entries(contents, {{entry}}); });
}

inline std::vector<std::string> labels_in(std::string const& path) {
  std::vector<std::string> labels;
  for (auto const& each : read_cache_file(path).entries) labels.push_back(each.entry.key.label);
  return labels;
}

/// What `body` writes to standard error.
inline std::string complaints_of(FunctionRef<void()> body) {
  internal::CaptureStderr();
  body();
  return internal::GetCapturedStderr();
}

inline auto IsOneLineWith(std::string const& part) {
  return AllOf(HasSubstr(part), MatchesRegex("berth: [^\n]*\n"));
}

/// Runs `body` in a child process, which then ends at once.
inline pid_t start_child(FunctionRef<void()> body) {
  std::fflush(nullptr);
  pid_t const child = fork();
  if (child < 0) throw Error("cannot fork");
  if (child > 0) return child;
  try {
    body();
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

/// The exit status, or the signal's number negated.
inline int ending_of(pid_t child) {
  int status = 0;
  if (waitpid(child, &status, 0) != child) throw Error("cannot wait for a child");
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

/// Gives each test a folder of its own, and the process's cache a file in it.
class InFolder : public Test {
 protected:
  InFolder() {
    if (mkdtemp(folder.data()) == nullptr) throw Error("cannot make " + folder);
    folder = fs::canonical(folder);
    file = folder + "/tunings.json";
    set_tuning_cache({.path = file});
  }

  void TearDown() override {
    set_tuning_cache({});
    fs::remove_all(folder);
  }

  [[nodiscard]] std::set<std::string> names() const {
    std::set<std::string> found;
    for (auto const& each : fs::directory_iterator(folder)) found.insert(each.path().filename());
    return found;
  }

  struct Ran {
    int status = 0;
    std::string output;
    std::string errors;
  };

  /// Runs a line of the shell in the folder, with none of the cache's variables inherited.
  [[nodiscard]] Ran shell(std::string const& line) const {
    std::string const script =
        "unset BERTH_TUNING_CACHE BERTH_TUNING_MODE BERTH_TUNING_VERSION; "
        "cd \"$0\" && { " +
        line + R"(; } >"$0.out" 2>"$0.err")";
    int const status = ending_of(start_child([&] {
      execl("/bin/sh", "sh", "-c", script.c_str(), folder.c_str(), nullptr);
      throw Error("no shell");
    }));
    Ran ran{status, text_of(folder + ".out"), text_of(folder + ".err")};
    fs::remove(folder + ".out");
    fs::remove(folder + ".err");
    return ran;
  }

  std::string folder = TempDir() + "berth-cache-XXXXXX";
  std::string file;
};

}  // namespace berth::test
