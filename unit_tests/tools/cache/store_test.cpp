// The tunings of a process: modes, keys, the environment, and the program's end.

#include <limits>
#include <thread>

#include <dlfcn.h>

#include "support/allocations.hpp"
#include "tools/cache/fixtures.hpp"

namespace berth::test {
namespace {

using CacheStore = InFolder;

constexpr char const* probe = " '" BERTH_TEST_CACHE_PROBES "/cache_probe'";

TEST_F(CacheStore, LearnKeepsATuningForTheNextRun) {
  keep_tuning(entry_for("at once"), FileAccess::now);
  keep_tuning(entry_for("later", 32), FileAccess::later);
  EXPECT_EQ(block_size_for("later"), 32);
  EXPECT_THAT(labels_in(file), ElementsAre("at once"));

  auto const generation = cache_generation();
  set_tuning_cache({.path = file});
  EXPECT_EQ(cache_generation(), generation + 1);
  EXPECT_THAT(labels_in(file), ElementsAre("at once", "later"));
  EXPECT_EQ(block_size_for("later", FileAccess::later), 32);
}

TEST_F(CacheStore, ReadOnlyAppliesTheFileAndWritesNothing) {
  CacheContents contents{{{entry_for("old")}}};
  std::string const text = format_cache(contents);
  put_text(file, text);
  set_tuning_cache({.path = file, .mode = CacheMode::read_only});
  keep_tuning(entry_for("new", 32), FileAccess::now);
  EXPECT_TRUE(save_tuning_cache());
  EXPECT_EQ(block_size_for("old"), 64);
  EXPECT_EQ(block_size_for("new"), 32);
  EXPECT_EQ(text_of(file), text);
  EXPECT_THAT(names(), ElementsAre("tunings.json"));
}

TEST_F(CacheStore, OffNeitherFindsNorKeeps) {
  file_entry(file, entry_for("old"));
  set_tuning_cache({.path = file, .mode = CacheMode::off});
  keep_tuning(entry_for("new"), FileAccess::now);
  EXPECT_EQ(block_size_for("old"), 0);
  EXPECT_EQ(block_size_for("new"), 0);
  EXPECT_THAT(labels_in(file), ElementsAre("old"));
}

TEST_F(CacheStore, WithoutAPathTuningsLastUntilTheCacheIsSetAgain) {
  set_tuning_cache({});
  keep_tuning(entry_for("a"), FileAccess::now);
  EXPECT_TRUE(save_tuning_cache());
  EXPECT_EQ(block_size_for("a"), 64);
  set_tuning_cache({});
  EXPECT_EQ(block_size_for("a"), 0);
}

TEST_F(CacheStore, AppliesNothingFromAnotherDeviceDriverOrBuild) {
  CacheKey const key = entry_for("a").key;
  file_entry(file, entry_for("a"));
  EXPECT_TRUE(find_tuning(key, FileAccess::now));
  for (auto const part : {&CacheKey::device, &CacheKey::driver, &CacheKey::label, &CacheKey::kernel,
                          &CacheKey::work, &CacheKey::version}) {
    CacheKey other = key;
    other.*part += "2";
    EXPECT_FALSE(find_tuning(other, FileAccess::now)) << other.*part;
  }
  CacheKey larger = key;
  ++larger.size_class;
  EXPECT_FALSE(find_tuning(larger, FileAccess::now));
}

TEST_F(CacheStore, EachSearchUnderOneKeyKeepsItsEntry) {
  CacheEntry warm = entry_for("a", 32);
  CacheEntry cold = entry_for("a", 128);
  warm.search = "warm";
  cold.search = "cold";
  for (CacheEntry const& entry : {warm, cold, warm, cold}) keep_tuning(entry, FileAccess::now);
  set_tuning_cache({.path = file});
  EXPECT_THAT(labels_in(file), ElementsAre("a", "a"));
  EXPECT_EQ(block_size_for("a"), 128);
  EXPECT_THAT(find_tuning(warm.key, FileAccess::now, {&warm.search, 1}),
              Optional(Field(&CacheEntry::settings, warm.settings)));
}

TEST_F(CacheStore, AProcessHoldsNoMoreTuningsThanAFile) {
  set_tuning_cache({});
  for (std::size_t i = 0; i <= max_cache_entries; ++i) {
    keep_tuning(entry_for(std::to_string(i)), FileAccess::later);
  }
  EXPECT_EQ(block_size_for("0"), 0);
  EXPECT_EQ(block_size_for("1"), 64);
}

/// The file is large enough to have a journal.
class LargeCache : public InFolder {
 protected:
  static constexpr std::size_t entries = 300;

  LargeCache() {
    CacheContents contents = numbered_entries(entries, 0);
    text = format_cache(contents);
    put_text(file, text);
  }

  /// By a process that ends without saving.
  static void keep_in_child(std::string const& label) {
    EXPECT_EQ(ending_of(start_child([&] { keep_tuning(entry_for(label), FileAccess::now); })), 0);
  }

  std::string text;
  std::string journal = file + ".berth-journal";
};

TEST_F(LargeCache, ATuningIsSavedWithoutReadingOrWritingTheOthers) {
  EXPECT_EQ(block_size_for("0"), 64);
  keep_in_child("other");
  std::size_t const work = allocations_during([] {
    EXPECT_EQ(block_size_for("other"), 64);
    keep_tuning(entry_for("own"), FileAccess::now);
  });
  EXPECT_LT(work, 2 * entries);
  EXPECT_TRUE(text_of(file) == text);
  EXPECT_LT(text_of(journal).size(), 1000);
  EXPECT_THAT(labels_in(file), IsSupersetOf({"0", "other", "own"}));

  EXPECT_TRUE(save_tuning_cache());
  EXPECT_EQ(parse_cache(text_of(file)).entries.size(), entries + 2);
  EXPECT_THAT(names(), ElementsAre("tunings.json", "tunings.json.berth-lock"));
  keep_in_child("next");
  EXPECT_EQ(block_size_for("next"), 64);
}

TEST_F(LargeCache, HalfALineInTheJournalCostsNoOtherEntry) {
  fs::permissions(file, fs::perms{0660});
  keep_in_child("before");
  EXPECT_EQ(fs::status(journal).permissions(), fs::perms{0660});
  put_text(journal, text_of(journal) + R"({"label": "hal)");
  EXPECT_EQ(block_size_for("before"), 64);
  keep_in_child("after");
  EXPECT_EQ(block_size_for("after"), 64);
  EXPECT_EQ(labels_in(file).size(), entries + 2);
}

TEST_F(LargeCache, AFullJournalGoesIntoTheFile) {
  constexpr std::size_t label_bytes = 50'000;
  constexpr std::size_t added = max_journal_bytes / label_bytes + 2;
  for (FiledEntry const& each : numbered_entries(added, label_bytes).entries) {
    keep_tuning(each.entry, FileAccess::now);
    EXPECT_LE(text_of(journal).size(), max_journal_bytes);
  }
  EXPECT_EQ(labels_in(file).size(), entries + added);
}

TEST_F(LargeCache, WritersThatAppendAndWritersThatRewriteLoseNothing) {
  std::vector<pid_t> children(4);
  for (std::size_t i = 0; i < children.size(); ++i) {
    children[i] = start_child([&] {
      for (int number = 0; number < 6; ++number) {
        keep_tuning(entry_for(std::to_string(i) + "/" + std::to_string(number)), FileAccess::now);
        if (i == 0 && !save_tuning_cache()) _exit(3);
      }
    });
  }
  for (pid_t const child : children) EXPECT_EQ(ending_of(child), 0);
  EXPECT_EQ(labels_in(file).size(), entries + 24);
}

TEST_F(LargeCache, DeletingTheFileAlsoEndsItsJournal) {
  keep_in_child("old");
  fs::remove(file);
  EXPECT_EQ(block_size_for("old"), 0);
  keep_tuning(entry_for("new"), FileAccess::now);
  EXPECT_THAT(labels_in(file), ElementsAre("new"));
  EXPECT_FALSE(fs::exists(journal));
}

TEST_F(LargeCache, ADamagedFileGetsNoJournal) {
  EXPECT_EQ(block_size_for("0"), 64);
  put_text(file, text + "}");
  std::string const said = complaints_of([] {
    keep_tuning(entry_for("a"), FileAccess::now);
    set_tuning_cache({});
  });
  EXPECT_THAT(said, IsOneLineWith("JSON"));
  EXPECT_THAT(names(), ElementsAre("tunings.json"));
}

TEST_F(CacheStore, OnlyACallWithTimeSeesWhatOthersHaveAdded) {
  EXPECT_EQ(block_size_for("a", FileAccess::later), 0);
  file_entry(file, entry_for("a"));
  EXPECT_EQ(block_size_for("a", FileAccess::later), 0);
  EXPECT_EQ(block_size_for("a", FileAccess::now), 64);
}

TEST_F(CacheStore, ARetuningWinsOverAClockThatWasAhead) {
  constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
  for (std::int64_t const made : {never / 2, never}) {
    for (bool const seen : {true, false}) {
      CacheEntry ahead = entry_for(std::to_string(made) + (seen ? " seen" : ""), 32);
      ahead.made = made;
      file_entry(file, ahead);
      if (seen) set_tuning_cache({.path = file});
      keep_tuning(entry_for(ahead.key.label, 128), FileAccess::now);
      EXPECT_EQ(block_size_for(ahead.key.label), 128);
      set_tuning_cache({.path = file});
      EXPECT_EQ(block_size_for(ahead.key.label), 128);
    }
  }
}

TEST_F(CacheStore, ALateSaveDoesNotUndoAnotherProcessesRetuning) {
  keep_tuning(entry_for("a", 32), FileAccess::later);
  pid_t const other = start_child([] { keep_tuning(entry_for("a", 128), FileAccess::now); });
  EXPECT_EQ(ending_of(other), 0);
  EXPECT_TRUE(save_tuning_cache());
  EXPECT_EQ(block_size_for("a"), 128);
}

TEST_F(CacheStore, AFileThatItCannotReadIsReportedOnceAndLeftUntouched) {
  for (auto const& each : {std::pair{sample_text().substr(0, 99), "not valid JSON"},
                           {newer_text(), "newer format 2"},
                           {"{}", "not a tuning cache"},
                           {std::string(99, '['), "nested"}}) {
    put_text(file, each.first);
    std::string const said = complaints_of([&] {
      set_tuning_cache({.path = file});
      EXPECT_EQ(block_size_for("a"), 0);
      keep_tuning(entry_for("a"), FileAccess::now);
      EXPECT_EQ(block_size_for("a"), 64);
      EXPECT_FALSE(save_tuning_cache());
      set_tuning_cache({});
    });
    EXPECT_THAT(said, AllOf(IsOneLineWith(each.second), HasSubstr(file)));
    EXPECT_EQ(text_of(file), each.first);
    EXPECT_THAT(names(), ElementsAre("tunings.json"));
  }
}

TEST_F(CacheStore, AFileDamagedLaterIsLeftTooAndTheTuningIsSavedOnceItIsGone) {
  keep_tuning(entry_for("a"), FileAccess::later);
  put_text(file, "{");
  EXPECT_THAT(complaints_of([] { EXPECT_FALSE(save_tuning_cache()); }), IsOneLineWith("JSON"));
  EXPECT_EQ(text_of(file), "{");
  fs::remove(file);
  EXPECT_TRUE(save_tuning_cache());
  EXPECT_THAT(labels_in(file), ElementsAre("a"));
}

TEST_F(CacheStore, AHugeLabelStaysOutOfTheFile) {
  std::string const label(max_entry_bytes, 'x');
  keep_tuning(entry_for(label), FileAccess::later);
  keep_tuning(entry_for("short"), FileAccess::later);
  EXPECT_THAT(complaints_of([] { EXPECT_FALSE(save_tuning_cache()); }), IsOneLineWith("64 KiB"));
  EXPECT_EQ(block_size_for(label), 64);
  EXPECT_THAT(labels_in(file), ElementsAre("short"));
}

TEST_F(CacheStore, ARelativePathIsFixedWhenItIsSet) {
  fs::path const start = fs::current_path();
  fs::current_path(folder);
  set_tuning_cache({.path = "tunings.json"});
  fs::current_path(start);
  keep_tuning(entry_for("a"), FileAccess::now);
  EXPECT_EQ(tuning_cache().path, file);
  EXPECT_THAT(labels_in(file), ElementsAre("a"));
}

TEST_F(CacheStore, ThreadsShareItAndAChildInheritsNoLock) {
  std::vector<std::jthread> threads(3);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::jthread([i] {
      for (int number = 0; number < 20; ++number) {
        std::string const label = std::to_string(i) + "/" + std::to_string(number);
        keep_tuning(entry_for(label), i == 0 ? FileAccess::later : FileAccess::now);
        EXPECT_EQ(block_size_for(label), 64);
      }
    });
  }
#ifdef __SANITIZE_ADDRESS__
  threads.clear();  // The sanitizer's allocator does leave its locks to a child.
#endif
  for (int number = 0; number < 4; ++number) {
    pid_t const child = start_child([&] {
      alarm(120);
      keep_tuning(entry_for("child " + std::to_string(number)), FileAccess::now);
    });
    EXPECT_EQ(ending_of(child), 0);
  }
  threads.clear();
  EXPECT_TRUE(save_tuning_cache());
  EXPECT_EQ(labels_in(file).size(), 64);
}

TEST_F(CacheStore, TheProgramsEndSavesAlsoWhatADestructorLearns) {
  std::string const line = std::string("BERTH_TUNING_CACHE=tunings.json") + probe;
  EXPECT_EQ(shell(line).output, "not found\n");
  EXPECT_THAT(labels_in(file), UnorderedElementsAre("main", "destructor"));
  EXPECT_EQ(shell(line).output, "found\n");
  EXPECT_EQ(shell("BERTH_TUNING_VERSION=7 " + line).output, "not found\n");
  EXPECT_EQ(read_cache_file(file).entries.back().entry.key.version, "7");
}

TEST_F(CacheStore, TheEnvironmentSetsTheMode) {
  auto const run_in = [&](std::string const& mode) {
    return shell("BERTH_TUNING_CACHE=tunings.json BERTH_TUNING_MODE=" + mode + probe);
  };
  EXPECT_EQ(run_in("learn").errors, "");
  std::string const text = text_of(file);
  EXPECT_EQ(run_in("off").output, "not found\n");
  EXPECT_EQ(run_in("read-only").output, "found\n");
  Ran const mistyped = run_in("lean");
  EXPECT_EQ(mistyped.status, 0);
  EXPECT_THAT(mistyped.errors, IsOneLineWith("BERTH_TUNING_MODE is 'lean'"));
  EXPECT_EQ(text_of(file), text);
}

TEST_F(CacheStore, TheVersionTellsBuildsOfASharedObjectApart) {
  std::string const own = tuning_version(nullptr);
  EXPECT_THAT(own, MatchesRegex("[0-9a-f]{40}"));
  EXPECT_EQ(tuning_version(reinterpret_cast<void const*>(&text_of)), own);

  // Each is likely to be loaded where the one before it was.
  auto const version_of = [](std::string const& name) {
    void* const object = dlopen((BERTH_TEST_CACHE_PROBES "/lib" + name + ".so").c_str(), RTLD_NOW);
    if (object == nullptr) throw Error(dlerror());
    std::string version = tuning_version(dlsym(object, "plugin_number"));
    dlclose(object);
    return version;
  };
  EXPECT_EQ(version_of("cache_plugin_1"), own + "+0123abcd");
  std::string const without_id = version_of("cache_plugin_2");
  EXPECT_THAT(without_id, StartsWith(own + "+digest-"));
  EXPECT_NE(version_of("cache_plugin_3"), without_id);
  EXPECT_EQ(version_of("cache_plugin_2"), without_id);

  set_tuning_cache({.version = "2.1"});
  EXPECT_EQ(version_of("cache_plugin_1"), "2.1");
}

}  // namespace
}  // namespace berth::test
