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

class Owner final : public ScatterLog {
 public:
  Owner(HostScatter const& work, LaunchPlan const& plan, std::vector<Turn>& turns,
        FirstError const& error, std::byte* memory)
      : work_(work),
        turns_(turns),
        error_(error),
        memory_(memory),
        bucket_bytes_(static_cast<std::size_t>(plan.temporary_bytes / plan.threads) / turns.size() /
                      work.entry_bytes * work.entry_bytes),
        own_buckets_(turns.size()) {
    // A stripe is a cache line or more, so that no two parts share one, and at most a page, so that
    // values which lie close together still reach many parts.
    std::int64_t const bytes = plan.request.scatter.value_bytes;
    auto const stripe =
        std::clamp(plan.request.scatter.size / plan.scatter.parts,
                   divide_up<std::int64_t>(2 * cache_line - 1, bytes), 4096 / bytes);
    stripe_bits = std::countr_zero(std::bit_floor(static_cast<std::uint64_t>(stripe)));
    last_part = turns.size() - 1;
    buckets = own_buckets_.data();
    for (std::size_t part = 0; part <= last_part; ++part) {
      buckets[part] = {begin_of(part), begin_of(part + 1)};
    }
  }

  /// Returns how full its fullest bucket got, which is above 1 if that had to be drained early.
  double run(ItemRun tile, ScatterRoute route) {
    first_ = tile.first;
    early_ = 0;
    route.log = this;
    work_.piece(tile.first, tile.last, route, nullptr);

    std::size_t fullest = 0;
    for (std::size_t part = 0; part <= last_part; ++part) {
      fullest = std::max(fullest, static_cast<std::size_t>(buckets[part].next - begin_of(part)));
      add_bucket(part);
      turns_[part].item.store(tile.last, std::memory_order_release);
    }
    return (early_ > 0 ? 2.0 : static_cast<double>(fullest) / static_cast<double>(bucket_bytes_));
  }

  void drain(std::size_t part) override {
    ++early_;
    add_bucket(part);
  }

 private:
  [[nodiscard]] std::byte* begin_of(std::size_t part) const {
    return memory_ + part * bucket_bytes_;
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

  void add_bucket(std::size_t part) {
    __builtin_prefetch(&turns_[(part + 1) & last_part]);
    abandoned_ = abandoned_ || !(owns(part) || wait_for(part));
    if (!abandoned_) work_.add_log(work_.target, begin_of(part), buckets[part].next);
    buckets[part].next = begin_of(part);
  }

  HostScatter const& work_;
  std::vector<Turn>& turns_;
  FirstError const& error_;
  std::byte* memory_;
  std::size_t bucket_bytes_;
  std::vector<Bucket> own_buckets_;
  std::int64_t first_ = 0;
  int early_ = 0;
  bool abandoned_ = false;
};

}  // namespace

void scatter_by_ownership(HostScatter const& work, LaunchPlan const& plan,
                          ScatterRoute const& route, std::byte* memory) {
  constexpr double wanted_fill = 0.75;
  constexpr double most_growth = 16;
  std::int64_t const items = plan.request.items;
  auto const largest = static_cast<double>(divide_up<std::int64_t>(items, plan.threads));
  std::vector<Turn> turns(static_cast<std::size_t>(plan.scatter.parts));
  Tickets tickets;
  FirstError error;
  run_workers(plan, [&](int worker) {
    error.guard([&] {
      Owner owner(work, plan, turns, error,
                  memory + worker * (plan.temporary_bytes / plan.threads));
      // How many values an item has is not known, so each tile is sized by the one before.
      for (double size = std::min(largest, 256.0); !error.raised();) {
        ItemRun const tile = tickets.take(items, static_cast<std::int64_t>(size));
        if (tile.first == tile.last) break;
        double const fill = std::max(owner.run(tile, route), wanted_fill / most_growth);
        size = std::clamp(size * wanted_fill / fill, 1.0, largest);
      }
    });
  });
  error.rethrow();
}

}  // namespace berth::detail
