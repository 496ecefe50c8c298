// Finds the Site of a launch. Most launches get no further than their thread's own table.

#include <array>
#include <memory>
#include <optional>

#include <berth/tools/tune/cache/store.hpp>
#include <berth/tools/tune/online/registry.hpp>

namespace berth::detail {
namespace {

/// What a thread may use for some launches without asking their Site.
struct Memo {
  std::shared_ptr<Site> site{};  ///< It goes on serving this thread if the registry drops it.
  std::uint64_t epoch = 0;
  Guide guide{};
  int skip = 0;
  int skipped = 0;
};

class MemoTable {
 public:
  Memo& find(LaunchCall const& call) {
    int const size_class = size_class_of(call.items);
    // A loop that makes the same launch again and again need not even hash.
    if (last_ != nullptr && last_->site->serves(call, size_class)) return *last_;
    Set& set = sets_[(kernel_hash(call) + static_cast<std::size_t>(size_class)) % sets_.size()];
    for (Memo& memo : set.memos) {
      if (memo.site != nullptr && memo.site->serves(call, size_class)) return *(last_ = &memo);
    }
    last_ = &(set.memos[set.filled++ % set.memos.size()] = Memo{site_for(call)});
    return *last_;
  }

 private:
  /// Four memos to a set, so that a few launches which hash alike do not push each other out.
  struct Set {
    std::array<Memo, 4> memos{};
    std::size_t filled = 0;
  };

  std::array<Set, 32> sets_{};
  Memo* last_ = nullptr;
};

// Neither has a destructor, so a launch can read them however late in its thread's life it comes.
constinit thread_local MemoTable* memo_table = nullptr;
constinit thread_local bool memo_table_destroyed = false;

/// Null in a destructor that runs after this thread's table is gone.
MemoTable* own_memo_table() {
  struct Owner {
    std::unique_ptr<MemoTable> table = std::make_unique<MemoTable>();

    ~Owner() {
      memo_table = nullptr;
      memo_table_destroyed = true;
    }
  };
  if (memo_table == nullptr && !memo_table_destroyed) {
    thread_local Owner const owner;
    memo_table = owner.table.get();
  }
  return memo_table;
}

}  // namespace

Guidance::Guidance(LaunchCall const& call, bool launches) {
  if (call.items == 0) {
    guide_.status = "an empty launch has nothing to learn";
    return;
  }
  if (call.place.posed()) {
    guide_ = stored_guide(call);
    return;
  }
  MemoTable* const table = own_memo_table();
  std::optional<Memo> temporary;
  Memo* const memo =
      table != nullptr ? &table->find(call) : &temporary.emplace(Memo{site_for(call)});
  std::uint64_t const epoch = cache_generation() + tunings_stored();
  if (launches && memo->skipped < memo->skip && memo->epoch == epoch) {
    ++memo->skipped;
    guide_ = memo->guide;
    return;
  }
  Site::Advice const advice = memo->site->advise(call, launches ? memo->skipped + 1 : 0);
  if (launches) *memo = Memo{std::move(memo->site), epoch, advice.later, advice.skip};
  guide_ = advice.now;
  timed_ = advice.timed;
  if (timed_ != nullptr) timed_->site = memo->site;
}

void Guidance::end_timing(bool launched) noexcept {
  TimedLaunch& timed = *std::exchange(timed_, nullptr);
  std::exchange(timed.site, nullptr)->end(timed, launched);
}

}  // namespace berth::detail
