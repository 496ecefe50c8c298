// What has been recorded. However long a program runs, it stays within fixed limits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <berth/core/plan.hpp>
#include <berth/tools/profile/distribution.hpp>

namespace berth::detail::profile {

inline constexpr std::size_t most_launch_rows = 4096;
inline constexpr std::size_t most_region_rows = 1024;
inline constexpr std::size_t most_label_bytes = 1000;
inline constexpr std::size_t most_launch_spans = 500'000;
inline constexpr std::size_t most_region_spans = 100'000;

/// How often a property, or a rule's hint, had one outcome.
struct HintTally {
  std::string property;
  Status status = Status::honoured;
  bool required = false;
  std::string reason;
  std::int64_t calls = 0;
  std::string rule{};  ///< That a run-time hint is from.
};

/// The calls that went to Kokkos, by the reason, which is interned.
using Delegations = std::map<std::string_view, std::int64_t>;

/// The parallel regions of one launch or of many, without those that merge.
struct Balance {
  Nanoseconds time = 0;     ///< From their starts to their ends.
  Nanoseconds work = 0;     ///< Of all threads together.
  Nanoseconds longest = 0;  ///< Of each region's busiest thread.
  Nanoseconds mean = 0;     ///< Of each region's threads that had work.

  [[nodiscard]] double imbalance() const { return mean == 0 ? 1.0 : ratio(longest, mean); }
};

struct ThreadTime {
  Nanoseconds busy = 0;
  Nanoseconds waiting = 0;
  std::int64_t busiest = 0;  ///< The calls in which no thread was busy for longer.
};

/// What the host's threads did in the calls of one row.
struct ThreadUse {
  std::vector<ThreadTime> threads{};
  Balance balance{};
  Nanoseconds merge = 0;
  std::int64_t forked_calls = 0;  ///< Those that started more than one thread.
  // A thread that loses its core once spoils a sum, so advice also counts calls.
  std::int64_t uneven_calls = 0;
  std::int64_t small_calls = 0;
  std::int64_t merging_calls = 0;
  std::int64_t starved_calls = 0;  ///< Long ones, with fewer items than threads.
  std::int64_t running = 0;  ///< Summed over `forked_calls`: the threads of all launches under way.
};

/// A region, or the launches of one name and kernel on one space, within one region.
struct Row {
  std::size_t id = 0;  ///< Its index. A parent's is less.
  Row const* parent = nullptr;
  std::string label{};        ///< For a launch without one, the kernel's name.
  std::string_view kernel{};  ///< Empty for a region. It lasts, since it is interned.
  std::string shown{};        ///< The label as one line of valid text.
  std::string space{};        ///< Empty for a region.
  int device = -1;            ///< The number of a real GPU.

  std::int64_t calls = 0;
  std::int64_t failed = 0;    ///< Launches that threw. They are not among the calls.
  std::int64_t captured = 0;  ///< Calls that went into a graph, and so did not run.
  Distribution times{};       ///< On the device if it has one, else on the calling thread.
  Nanoseconds host = 0;       ///< On the calling threads.
  Nanoseconds outermost = 0;  ///< The part of a launch's `host` that lies within no other launch.

  std::optional<LaunchPlan> plan{};  ///< Of the last call, without outcomes.
  std::int64_t least_items = 0;
  std::int64_t most_items = 0;
  std::vector<HintTally> hints{};
  Delegations delegations{};
  ThreadUse use{};

  [[nodiscard]] bool is_region() const { return space.empty(); }
  [[nodiscard]] bool on_gpu() const { return device >= 0; }
  /// Whether the total is worked out from a sample of the calls.
  [[nodiscard]] bool estimated() const { return times.samples() < calls - captured; }
  [[nodiscard]] Nanoseconds total() const;

  void add_plan(LaunchPlan const& used);
};

enum class SpanKind : std::uint8_t { region, launch, work, merge, kernel };

/// A slice of the trace.
struct Span {
  SpanKind kind = SpanKind::launch;
  std::uint16_t worker = 0;  ///< Of the threads that the owner started.
  std::uint32_t row = 0;
  std::uint64_t owner = 0;  ///< The thread that launched, or a kernel's stream.
  Nanoseconds start = 0;
  Nanoseconds duration = 0;
  Nanoseconds waited = 0;
};

/// The time of the launches within a region, at any depth.
struct Contents {
  Nanoseconds host = 0;
  Nanoseconds device = 0;
};

class Profile {
 public:
  Profile() = default;
  Profile(Profile const&) = delete;
  Profile& operator=(Profile const&) = delete;
  ~Profile() = default;

  /// Finds or adds a row, which never moves. Once there are too many, new labels share one.
  Row& row_for(Row const* parent, std::string_view label, std::string_view kernel,
               std::string_view space, int device);

  /// Adds the kernel's name to what is shown of each row whose label another kernel has too.
  void tell_kernels_apart();

  [[nodiscard]] std::deque<Row> const& rows() const { return rows_; }
  /// By the rows' ids.
  [[nodiscard]] std::vector<Contents> contents() const;
  /// Whether some labels share a row.
  [[nodiscard]] bool overflowed() const { return overflowed_; }

  std::string program;
  std::optional<int> rank;
  int processors = 1;  ///< That this process may use.
  Nanoseconds start = now();
  Nanoseconds end = start;
  std::vector<Span> spans;
  std::int64_t untraced = 0;  ///< Launches and regions for which the trace had no room.

 private:
  struct Key {
    Row const* parent;
    std::string_view label;
    std::string_view kernel;
    std::string_view space;
    int device;

    friend bool operator==(Key const&, Key const&) = default;
  };

  struct KeyHash {
    std::size_t operator()(Key const& key) const;
  };

  Row& add_row(Key const& key);

  std::deque<Row> rows_;
  std::unordered_map<Key, Row*, KeyHash> index_;
  std::size_t regions_ = 0;
  bool overflowed_ = false;
};

}  // namespace berth::detail::profile
