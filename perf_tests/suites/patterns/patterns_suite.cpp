// The suite `patterns`: sums, prefix sums, and reductions of arrays.

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <type_traits>
#include <vector>

#include <berth/berth.hpp>

#include "common/spaces.hpp"
#include "harness/lineup.hpp"
#include "harness/raw_loops.hpp"

#if BERTH_APPS_CUDA
#include "suites/patterns/cub_patterns.hpp"
#endif

namespace berth::bench {
namespace {

/// The sum of the first `count` inputs. The inputs are its differences: scattered whole numbers,
/// so small that a float adds them exactly in any order.
BERTH_FUNCTION int sum_of_first(std::int64_t count) {
  auto mixed = static_cast<std::uint32_t>(count) * 2'654'435'761U;
  mixed = (mixed ^ (mixed >> 15)) * 2'246'822'519U;
  return count == 0 ? 0 : 1 + static_cast<int>(mixed >> 24);
}

template <class T>
struct FillInput {
  T* in;

  BERTH_FUNCTION void operator()(std::int64_t i) const {
    in[i] = static_cast<T>(sum_of_first(i + 1) - sum_of_first(i));
  }
};

template <class T>
struct FindWrong {
  T const* out;
  int shift;
  int* wrong;

  BERTH_FUNCTION void operator()(std::int64_t i) const {
    if (out[i] != static_cast<T>(sum_of_first(i + shift))) atomic_store(wrong, 1);
  }
};

/// The case that reads or writes `arrays` arrays of 2^`log_items` values.
template <class T>
Case case_of(std::string const& pattern, int log_items, int arrays) {
  char const* const real = sizeof(T) == 4 ? "/float" : "/double";
  std::string const series = pattern + (std::is_integral_v<T> ? "/int32" : real);
  std::int64_t const items = std::int64_t{1} << log_items;
  return Case{.name = series + "/2^" + std::to_string(log_items),
              .bytes_moved = static_cast<double>(arrays * items) * sizeof(T),
              .series = series,
              .size = items};
}

template <class T, class Space>
struct Given {
  Given(Space const& space, std::int64_t count)
      : items(count), range(space, 0, items), in(space, items) {
    parallel_for("fill", range, FillInput<T>{in.data()});
  }

  std::int64_t items;
  RangePolicy<Space> range;
  Buffer<T, Space> in;
};

template <class T, class Space>
void time_reduce(Harness& harness, Space const& space, int log_items, bool on_device) {
  Case const problem = case_of<T>(on_device ? "reduce-async" : "reduce", log_items, 1);
  if (!harness.wants(problem.name)) return;
  Given<T, Space> const given(space, problem.size);
  SumOf<T> const work{given.in.data()};
  Buffer<T, Space> far(space, 1);
  T near = 0;
  T* const result = on_device ? far.data() : &near;

  Lineup<Space> lineup{space,
                       [&] {
                         far.zero();
                         near = 0;
                       },
                       [&] {
                         return (on_device ? far.to_host().front() : near) ==
                                static_cast<T>(sum_of_first(given.items));
                       }};
  lineup.add("berth", [&] { parallel_reduce("sum", given.range, work, result); });
  lineup.add("berth/deterministic",
             [&] { parallel_reduce("sum", require(given.range, Deterministic{}), work, result); });
  lineup.add_kokkos([&] { kokkos::reduce(work, given.items, result, on_device); });
  auto const compare = [&] {
    harness.compare(problem, lineup.contenders).front().temporary_bytes =
        explain_reduce(given.range, work, result).temporary_bytes;
  };
  if constexpr (Space::is_gpu) {
#if BERTH_APPS_CUDA
    CubPatterns<T> cub(space, work.in, static_cast<int>(given.items));
    lineup.add("cub", [&] {
      if (on_device) return cub.sum(result);
      near = cub.sum_to_host();
    });
    compare();
#else
    compare();
#endif
  } else {
    lineup.add("raw",
               [&] { near = raw_host_sum(!std::is_same_v<Space, Serial>, given.items, work.in); });
    compare();
  }
}

template <class T, bool Inclusive, class Space>
void time_scan(Harness& harness, Space const& space, int log_items) {
  Case const problem = case_of<T>(Inclusive ? "scan-inclusive" : "scan", log_items, 2);
  if (!harness.wants(problem.name)) return;
  Given<T, Space> const given(space, problem.size);
  Buffer<T, Space> out(space, given.items);
  PrefixSums<T, Inclusive> const work{given.in.data(), out.data()};

  Lineup<Space> lineup{space, [&] { out.zero(); },
                       [&] {
                         Buffer<int, Space> wrong(space, 1);
                         parallel_for("check", given.range,
                                      FindWrong<T>{out.data(), Inclusive ? 1 : 0, wrong.data()});
                         return wrong.to_host().front() == 0;
                       }};
  lineup.add("berth", [&] { parallel_scan("scan", given.range, work); });
  lineup.add("berth/deterministic",
             [&] { parallel_scan("scan", require(given.range, Deterministic{}), work); });
  lineup.add_kokkos([&] { kokkos::scan(work, given.items); });
  auto const compare = [&] {
    harness.compare(problem, lineup.contenders).front().temporary_bytes =
        explain_scan(given.range, work).temporary_bytes;
  };
  if constexpr (Space::is_gpu) {
#if BERTH_APPS_CUDA
    CubPatterns<T> cub(space, work.in, static_cast<int>(given.items));
    lineup.add("cub", [&] { cub.scan(work.out, Inclusive); });
    compare();
#else
    compare();
#endif
  } else {
    lineup.add("raw", [&] { raw_host_scan(!std::is_same_v<Space, Serial>, given.items, work); });
    compare();
  }
}

/// Counts random keys into so many bins, in host memory.
template <class Work, class Space>
void time_array(Harness& harness, Space const& space, int items, int bins) {
  std::string const series = std::string(std::is_same_v<Work, CountKeys> ? "array" : "array-join") +
                             "/items=" + std::to_string(items);
  Case const problem{.name = series + "/bins=" + std::to_string(bins),
                     .bytes_moved = (1.0 * items + bins) * sizeof(int),
                     .series = series,
                     .size = bins};
  if (!harness.wants(problem.name)) return;
  std::vector<int> keys(static_cast<std::size_t>(items));
  std::vector<int> expected(static_cast<std::size_t>(bins));
  std::minstd_rand random(static_cast<unsigned>(bins));
  for (int& key : keys) {
    key = static_cast<int>(random() % expected.size());
    ++expected[static_cast<std::size_t>(key)];
  }
  Buffer<int, Space> const input(space, keys);
  Work const work{CountKeys{input.data(), bins}};
  RangePolicy const range(space, std::int64_t{0}, std::int64_t{items});
  std::vector<int> found(expected.size());

  Lineup<Space> lineup{space, [&] { std::ranges::fill(found, -1); },
                       [&] { return found == expected; }};
  lineup.add("berth", [&] { parallel_reduce("count", range, work, found); });
  lineup.add("berth/deterministic",
             [&] { parallel_reduce("count", require(range, Deterministic{}), work, found); });
  // On a GPU, Kokkos fails unless 48 KiB of shared memory hold the arrays of a whole warp.
  if (!Space::is_gpu || bins <= 256) {
    lineup.add_kokkos([&] { kokkos::count_keys(work, items, found.data()); });
  }
  harness.compare(problem, lineup.contenders).front().temporary_bytes =
      explain_reduce(range, work, found).temporary_bytes;
}

template <class Work, class Space>
void time_arrays(Harness& harness, Space const& space) {
  for (int const bins : {16, 64, 256, 1000, 10'000})
    time_array<Work>(harness, space, 1 << 24, bins);
  for (int const bins : {16, 1000, 10'000, 100'000, 1'000'000}) {
    time_array<Work>(harness, space, 1000, bins);
  }
}

template <class T, class Space>
void time_type(Harness& harness, Space const& space) {
  auto const at_each_size = [](auto const& time) {
    for (int log_items = 12; log_items <= 28; log_items += 4) time(log_items);
  };
  at_each_size([&](int log_items) { time_reduce<T>(harness, space, log_items, false); });
  if (Space::is_gpu) {
    at_each_size([&](int log_items) { time_reduce<T>(harness, space, log_items, true); });
  }
  at_each_size([&](int log_items) { time_scan<T, false>(harness, space, log_items); });
  if constexpr (std::is_integral_v<T>) {
    at_each_size([&](int log_items) { time_scan<T, true>(harness, space, log_items); });
  }
}

}  // namespace

void run_patterns_suite(Harness& harness) {
  apps::on_space(harness.options().space, [&]<class Space>(Space const& space) {
#if BERTH_APPS_CUDA
    if (Space::is_gpu) harness.note_version("CUB", cub_version());
#endif
    time_type<std::int32_t>(harness, space);
    time_type<float>(harness, space);
    time_type<double>(harness, space);
    time_arrays<CountKeys>(harness, space);
    time_arrays<CountKeysAndJoin>(harness, space);
  });
}

}  // namespace berth::bench
