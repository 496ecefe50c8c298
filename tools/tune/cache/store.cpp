#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <mutex>
#include <new>
#include <optional>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <pthread.h>

#include <berth/backends/host/keep_loaded.hpp>
#include <berth/tools/tune/cache/build_id.hpp>
#include <berth/tools/tune/cache/escape.hpp>
#include <berth/tools/tune/cache/file.hpp>
#include <berth/tools/tune/cache/format.hpp>
#include <berth/tools/tune/cache/lock.hpp>
#include <berth/tools/tune/cache/store.hpp>
#include <berth/tools/tune/cache/tuning_cache.hpp>

namespace berth::detail {
namespace {

using Batch = std::vector<FiledEntry>;

/// How tunings are saved: the quickest way, or so that the file alone holds them all.
enum class Saving : bool { journal_allowed, whole_file };

constinit std::atomic<std::uint64_t> generation{0};

std::int64_t microseconds_now() {
  auto const now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

std::string anchored(std::string const& path, std::filesystem::path const& folder) {
  return path.empty() ? path : (folder / path).string();
}

std::filesystem::path working_folder() {
  std::error_code removed;
  return std::filesystem::current_path(removed);
}

/// A path in the environment is meant from where the program was started. It is not kept on the
/// heap, where each loading of a plugin would leave a copy.
char const* starting_folder() {
  static auto const folder = [] {
    std::array<char, PATH_MAX> text{};
    working_folder().native().copy(text.data(), text.size() - 1);
    return text;
  }();
  return folder.data();
}
[[maybe_unused]] char const* const noted_before_main = starting_folder();

std::string variable(char const* name) {
  char const* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

TuningCache from_environment() {
  TuningCache cache{.path = anchored(variable("BERTH_TUNING_CACHE"), starting_folder()),
                    .version = variable("BERTH_TUNING_VERSION")};
  std::string const mode = variable("BERTH_TUNING_MODE");
  if (mode.empty() || mode == "learn") return cache;
  if (mode == "search") {
    cache.mode = CacheMode::search;
    return cache;
  }
  cache.mode = mode == "off" ? CacheMode::off : CacheMode::read_only;
  if (mode != "off" && mode != "read-only" && mode != "read_only") {
    std::fprintf(stderr,
                 "berth: BERTH_TUNING_MODE is '%s', but must be off, read-only, learn or search; "
                 "going on as read-only\n",
                 printable(mode).c_str());
  }
  return cache;
}

/// A stored entry from the future has a clock that was ahead: it came before those made here.
void date_after_future_entries(Batch& own, EntryTable const& stored) {
  std::int64_t const now = microseconds_now();
  for (FiledEntry& each : own) {
    CacheEntry const* const other = stored.latest(each.entry.key);
    if (other != nullptr && other->made > std::max(now, each.entry.made)) {
      each.entry.made = just_after(other->made);
    }
  }
}

/// A process holds no more of its own tunings than a file would, however many labels it makes up.
void add_within_limit(EntryTable& table, CacheEntry const& entry) {
  table.add(FiledEntry{.entry = entry});
  table.limit_to(max_cache_entries);
}

class Store {
 public:
  /// It is never destroyed, since a static object's destructor may launch.
  static Store& get() {
    // A library that came and went would leave a Store behind each time.
    static constinit std::atomic<bool> pinned = false;
    if (!pinned.load(std::memory_order_relaxed) && !pinned.exchange(true)) keep_loaded(&pinned);
    static Store& store = *new Store;
    return store;
  }

  TuningCache settings() {
    std::scoped_lock const lock(mutex_);
    return cache_;
  }

  void start_again(TuningCache cache) {
    std::scoped_lock const file_lock(file_mutex_);
    write_unsaved(Saving::whole_file);
    std::scoped_lock const lock(mutex_);
    cache_ = std::move(cache);
    for (EntryTable* const table : {&filed_, &own_, &unsaved_}) *table = EntryTable();
    journalled_ = false;
    stamp_.reset();
    looked_ = false;
    patience_ = lock_patience;
    generation.fetch_add(1, std::memory_order_relaxed);
  }

  std::optional<CacheEntry> find(CacheKey const& key, FileAccess access,
                                 std::span<std::string const> searches) {
    look_at_file(access);
    std::scoped_lock const lock(mutex_);
    CacheEntry const* const found = latest(key, searches);
    return found != nullptr ? std::optional(*found) : std::nullopt;
  }

  void keep(CacheEntry entry, FileAccess access) {
    look_at_file(FileAccess::later);
    Saving saving = Saving::whole_file;
    {
      std::scoped_lock const lock(mutex_);
      if (cache_.mode == CacheMode::off) return;
      entry.made = microseconds_now();
      if (CacheEntry const* const old = latest(entry.key)) {
        entry.made = std::max(entry.made, just_after(old->made));
      }
      add_within_limit(own_, entry);
      if (cache_.mode == CacheMode::read_only || cache_.path.empty()) return;
      add_within_limit(unsaved_, entry);
      if (!saves_at_exit_) saves_at_exit_ = std::atexit(at_exit) == 0;
      if (saves_at_exit_ && access == FileAccess::later) return;
      // Only the handler at exit makes sure that the journal goes into the file.
      if (saves_at_exit_) saving = Saving::journal_allowed;
    }
    save(saving);
  }

  bool save(Saving saving = Saving::whole_file) {
    std::scoped_lock const file_lock(file_mutex_);
    return write_unsaved(saving);
  }

  std::string version(void const* code) {
    std::scoped_lock const lock(mutex_);
    return cache_.version.empty() ? build_ids_.of(code) : cache_.version;
  }

 private:
  // A child must not inherit a lock that another thread holds.
  Store() {
    auto const before = [] {
      get().file_mutex_.lock();
      get().mutex_.lock();
    };
    auto const after = [] {
      get().mutex_.unlock();
      get().file_mutex_.unlock();
    };
    if (pthread_atfork(before, after, after) != 0) throw std::bad_alloc();
  }

  /// A destructor that keeps a tuning after this has run registers it again.
  static void at_exit() {
    Store& store = get();
    {
      std::scoped_lock const lock(store.mutex_);
      store.saves_at_exit_ = false;
    }
    store.save();
  }

  [[nodiscard]] CacheEntry const* latest(CacheKey const& key,
                                         std::span<std::string const> searches = {}) const {
    CacheEntry const* const filed = filed_.latest(key, searches);
    CacheEntry const* const own = own_.latest(key, searches);
    return own == nullptr || (filed != nullptr && filed->made > own->made) ? filed : own;
  }

  void report(std::string const& trouble) {
    if (!reported_.insert(trouble).second) return;
    std::fprintf(stderr, "berth: tuning cache: %s. It is left as it is, and the program goes on.\n",
                 trouble.c_str());
  }

  void adopt(CacheContents contents) {
    EntryTable filed;
    filed.add(std::move(contents.entries));
    refused_ = false;
    journal_offset_ = 0;
    std::scoped_lock const lock(mutex_);
    std::swap(filed_, filed);
  }

  void look_at_file(FileAccess access) {
    if (access == FileAccess::later && looked_) return;
    std::scoped_lock const file_lock(file_mutex_);
    if (access == FileAccess::now || !looked_) read_if_changed();
    looked_ = true;
  }

  void read_if_changed() {
    if (cache_.mode == CacheMode::off || cache_.path.empty()) return;
    try {
      auto const last = std::exchange(stamp_, std::nullopt);
      stamp_ = cache_file_stamp(cache_.path);
      if (stamp_ != last) adopt(read_cache_file(cache_.path));
      if (refused_) return;
      Batch more = read_cache_journal(cache_.path, journal_offset_);
      std::scoped_lock const lock(mutex_);
      filed_.add(std::move(more));
    } catch (std::exception const& error) {
      refused_ = true;
      report(error.what());
    }
  }

  /// Sets aside what must not go into the file, and returns whether there was none.
  bool drop_oversized(Batch& batch) {
    auto const oversized = [](FiledEntry const& each) {
      return format_entry(each).size() > max_entry_bytes;
    };
    if (std::erase_if(batch, oversized) == 0) return true;
    report(printable(cache_.path) + " takes no entry of more than " +
           std::to_string(max_entry_bytes >> 10) + " KiB; shorten the label");
    return false;
  }

  bool write_unsaved(Saving saving) {
    Batch batch;
    {
      std::scoped_lock const lock(mutex_);
      batch = unsaved_.take_all();
    }
    if (batch.empty() && (!journalled_ || saving == Saving::journal_allowed)) return true;
    try {
      // Not even a lock is put beside a file that is known to be no cache.
      if (refused_) stamp_.reset();
      if (refused_ || batch.empty() || saving == Saving::journal_allowed) read_if_changed();
      if (!refused_) return write(batch, saving);
    } catch (LockTimeout const& error) {
      patience_ = lock_patience / 100;  // The holder may be stopped: do not wait it out each time.
      report(error.what());
    } catch (std::exception const& error) {
      report(error.what());
    }
    std::scoped_lock const lock(mutex_);
    Batch newer = unsaved_.take_all();
    unsaved_.add(std::move(batch));
    unsaved_.add(std::move(newer));
    unsaved_.limit_to(max_cache_entries);
    return false;
  }

  bool write(Batch& batch, Saving saving) {
    // Another writer may have taken the journal into the file already.
    bool const needs_merge = journalled_ && saving == Saving::whole_file && journal_offset_ > 0;
    bool const whole = drop_oversized(batch);
    if (batch.empty() && !needs_merge) return whole;
    date_after_future_entries(batch, filed_);
    if (saving == Saving::journal_allowed &&
        append_to_cache_journal(cache_.path, batch, patience_)) {
      journalled_ = true;
    } else {
      rewrite(batch);
    }
    patience_ = lock_patience;
    return whole;
  }

  void rewrite(Batch& batch) {
    auto const edit = [&](CacheContents& contents) {
      EntryTable table;
      table.add(std::move(contents.entries));
      date_after_future_entries(batch, table);
      table.add(batch);
      contents.entries = table.take_all();
    };
    CacheUpdate update = update_cache_file(cache_.path, edit, patience_);
    journalled_ = false;
    stamp_ = update.stamp;
    adopt(std::move(update.contents));
  }

  // Held for as long as work on the file takes, and taken first. A launch needs it only once.
  std::mutex file_mutex_;
  std::optional<FileStamp> stamp_;  ///< Of the file when it was last read.
  std::size_t journal_offset_ = 0;  ///< How much of that file's journal has been read.
  bool journalled_ = false;  ///< Whether tunings of this process may be in the journal alone.
  bool refused_ = false;
  std::atomic<bool> looked_ = false;
  std::chrono::milliseconds patience_ = lock_patience;
  std::set<std::string> reported_;

  std::mutex mutex_;
  TuningCache cache_ = from_environment();  ///< Changed under both mutexes, and read under either.
  EntryTable filed_;                        ///< As `cache_`.
  EntryTable own_;
  EntryTable unsaved_;
  BuildIds build_ids_;
  bool saves_at_exit_ = false;
};

}  // namespace

std::optional<CacheEntry> find_tuning(CacheKey const& key, FileAccess access,
                                      std::span<std::string const> searches) {
  return Store::get().find(key, access, searches);
}

void keep_tuning(CacheEntry entry, FileAccess access) {
  Store::get().keep(std::move(entry), access);
}

std::string tuning_version(void const* code) {
  return Store::get().version(code);
}

std::uint64_t cache_generation() {
  return generation.load(std::memory_order_relaxed);
}

}  // namespace berth::detail

namespace berth {

TuningCache tuning_cache() {
  return detail::Store::get().settings();
}

void set_tuning_cache(TuningCache const& cache) {
  TuningCache fixed = cache;
  fixed.path = detail::anchored(cache.path, detail::working_folder());
  detail::Store::get().start_again(std::move(fixed));
}

bool save_tuning_cache() {
  return detail::Store::get().save();
}

}  // namespace berth
