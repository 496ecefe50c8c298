#include <algorithm>
#include <atomic>
#include <bit>
#include <vector>

#include <berth/backends/host/waiting.hpp>
#include <berth/backends/patterns/scatter/ownership.hpp>

namespace berth::detail {
namespace {

/// The first item of the tile that may add to a part.
struct alignas(cache_line) Turn {
  std::atomic<std::int64_t> item = 0;
};

/// Its log has a chunk for each part, and as many spare ones. Where values lie close together they
/// fall on few parts, whose buckets then grow by spare chunks, so that a tile can be as long.
class Owner final : public ScatterLog {
 public:
  Owner(HostScatter const& work, LaunchPlan const& plan, std::vector<Turn>& turns,
        FirstError const& error, std::byte* memory)
      : work_(work),
        turns_(turns),
        error_(error),
        memory_(memory),
        parts_(turns.size()),
        chunk_bytes_(static_cast<std::size_t>(plan.temporary_bytes / plan.threads) / (2 * parts_) /
                     work.entry_bytes * work.entry_bytes),
        own_buckets_(parts_),
        last_chunk_(parts_),
        next_chunk_(2 * parts_) {
    // A stripe is a cache line or more, so that no two parts share one, and little more, so that
    // values which lie close together still reach many parts.
    auto const stripe =
        divide_up<std::int64_t>(2 * cache_line - 1, plan.request.scatter.value_bytes);
    stripe_bits = std::countr_zero(std::bit_floor(static_cast<std::uint64_t>(stripe)));
    part_bits = std::countr_zero(parts_);
    buckets = own_buckets_.data();
    for (std::size_t part = 0; part < parts_; ++part) open(part, part);
  }

  /// Returns the share of the parts' own chunks that the tile's values would fill.
  double run(ItemRun tile, ScatterPiece piece, ScatterRoute route) {
    first_ = tile.first;
    spare_ = parts_;
    logged_bytes_ = 0;
    route.log = this;
    piece(tile.first, tile.last, route, nullptr);

    for (std::size_t part = 0; part < parts_; ++part) {
      add_bucket(part);
      turns_[part].item.store(tile.last, std::memory_order_release);
    }
    return static_cast<double>(logged_bytes_) / static_cast<double>(parts_ * chunk_bytes_);
  }

  void make_room(std::size_t part) override {
    if (spare_ == next_chunk_.size()) {
      add_bucket(part);
    } else {
      next_chunk_[last_chunk_[part]] = spare_;
      open(part, spare_++);
    }
  }

 private:
  [[nodiscard]] std::byte* begin_of(std::size_t chunk) const {
    return memory_ + chunk * chunk_bytes_;
  }

  void open(std::size_t part, std::size_t chunk) {
    last_chunk_[part] = chunk;
    buckets[part] = {begin_of(chunk), begin_of(chunk + 1)};
  }

  [[nodiscard]] bool owns(std::size_t part) const {
    return turns_[part].item.load(std::memory_order_acquire) == first_;
  }

  /// Returns false if the launch has failed, since the turn may then never come.
  [[nodiscard]] bool wait_for(std::size_t part) const {
    Waiting const waiting;  // Short waits count too, since a tile has many.
    wait_until([&] { return owns(part) || error_.raised(); });
    return owns(part);
  }

  void add_entries(std::byte const* begin, std::byte const* end) {
    logged_bytes_ += end - begin;
    if (!abandoned_ && begin != end) work_.add_log(work_.target, begin, end);
  }

  /// Adds the bucket's entries to the target, once it is this thread's turn, and empties it.
  void add_bucket(std::size_t part) {
    __builtin_prefetch(&turns_[(part + 1) & (parts_ - 1)]);
    abandoned_ = abandoned_ || !(owns(part) || wait_for(part));
    std::size_t chunk = part;
    for (; chunk != last_chunk_[part]; chunk = next_chunk_[chunk]) {
      add_entries(begin_of(chunk), begin_of(chunk + 1));
    }
    add_entries(begin_of(chunk), buckets[part].next);
    open(part, part);
  }

  HostScatter const& work_;
  std::vector<Turn>& turns_;
  FirstError const& error_;
  std::byte* memory_;
  std::size_t parts_;
  std::size_t chunk_bytes_;
  std::vector<Bucket> own_buckets_;
  std::vector<std::size_t> last_chunk_;  ///< Of each part. Its first has the part's number.
  std::vector<std::size_t> next_chunk_;
  std::size_t spare_ = 0;
  std::ptrdiff_t logged_bytes_ = 0;
  std::int64_t first_ = 0;
  bool abandoned_ = false;
};

}  // namespace

void scatter_by_ownership(HostScatter const& work, LaunchPlan const& plan, std::byte* memory) {
  constexpr double wanted_fill = 0.75;
  constexpr double most_growth = 16;
  std::int64_t const done = plan.scatter.counted;
  std::int64_t const items = plan.request.items - done;
  auto const largest = static_cast<double>(divide_up<std::int64_t>(items, plan.threads));
  std::vector<Turn> turns(static_cast<std::size_t>(plan.scatter.parts));
  for (Turn& turn : turns) turn.item.store(done, std::memory_order_relaxed);
  Tickets tickets;
  FirstError error;
  work.run(plan, [&](int worker, ScatterPiece piece) {
    error.guard([&] {
      Owner owner(work, plan, turns, error,
                  memory + worker * (plan.temporary_bytes / plan.threads));
      // Items may differ in how many values they have, so each tile is sized by the one before.
      for (double size = std::min(largest, 256.0); !error.raised();) {
        ItemRun const tile = tickets.take(items, static_cast<std::int64_t>(size));
        if (tile.first == tile.last) break;
        double const fill =
            owner.run({done + tile.first, done + tile.last}, piece, work.route(plan));
        size = std::clamp(size * wanted_fill / std::max(fill, wanted_fill / most_growth), 1.0,
                          largest);
      }
    });
  });
  error.rethrow();
}

}  // namespace berth::detail
