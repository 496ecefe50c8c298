// The suite `patterns`: sums and prefix sums.

#include <algorithm>
#include <cstdint>
#include <string>
#include <type_traits>

#include <berth/berth.hpp>

#include "common/spaces.hpp"
#include "lineup.hpp"
#include "raw_loops.hpp"

#if BERTH_HAS_CUDA
#include "cub_patterns.hpp"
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

/// One case's name, input and batch.
template <class T, class Space>
struct Case {
  Case(Space const& space, int log_items)
      : items(std::int64_t{1} << log_items),
        batch(1 << std::clamp((Space::is_gpu ? 30 : 24) - log_items, 0, 8)),
        range(space, 0, items),
        in(space, items) {
    parallel_for("fill", range, FillInput<T>{in.data()});
  }

  static std::string name(std::string const& pattern, int log_items) {
    char const* const real = sizeof(T) == 4 ? "/float/2^" : "/double/2^";
    return pattern + (std::is_integral_v<T> ? "/int32/2^" : real) + std::to_string(log_items);
  }

  std::int64_t items;
  int batch;
  RangePolicy<Space> range;
  Buffer<T, Space> in;
};

template <class T, class Space>
void time_reduce(Harness& harness, Space const& space, int log_items, bool on_device) {
  auto const name = Case<T, Space>::name(on_device ? "reduce-async" : "reduce", log_items);
  if (!harness.wants(name)) return;
  Case<T, Space> const given(space, log_items);
  SumOf<T> const work{given.in.data()};
  Buffer<T, Space> far(space, 1);
  T near = 0;
  T* const result = on_device ? far.data() : &near;

  Lineup<Space> lineup{space, given.batch,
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
    harness.compare(name, lineup.contenders, static_cast<double>(given.in.size_bytes()))
        .temporary_bytes = explain_reduce(given.range, work, result).temporary_bytes;
  };
  if constexpr (Space::is_gpu) {
#if BERTH_HAS_CUDA
    CubPatterns<T> cub(space, work.in, static_cast<int>(given.items));
    lineup.add("cub", [&] {
      if (on_device) return cub.sum(result);
      near = cub.sum_to_host();
    });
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
  auto const name = Case<T, Space>::name(Inclusive ? "scan-inclusive" : "scan", log_items);
  if (!harness.wants(name)) return;
  Case<T, Space> const given(space, log_items);
  Buffer<T, Space> out(space, given.items);
  PrefixSums<T, Inclusive> const work{given.in.data(), out.data()};

  Lineup<Space> lineup{space, given.batch, [&] { out.zero(); },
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
    harness.compare(name, lineup.contenders, 2 * static_cast<double>(out.size_bytes()))
        .temporary_bytes = explain_scan(given.range, work).temporary_bytes;
  };
  if constexpr (Space::is_gpu) {
#if BERTH_HAS_CUDA
    CubPatterns<T> cub(space, work.in, static_cast<int>(given.items));
    lineup.add("cub", [&] { cub.scan(work.out, Inclusive); });
    compare();
#endif
  } else {
    lineup.add("raw", [&] { raw_host_scan(!std::is_same_v<Space, Serial>, given.items, work); });
    compare();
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
    harness.device = apps::device_name(space);
    time_type<std::int32_t>(harness, space);
    time_type<float>(harness, space);
    time_type<double>(harness, space);
  });
}

}  // namespace berth::bench
