#include "suites/kokkos/kokkos_peer.hpp"

#include <cstdlib>
#include <optional>

#include <Kokkos_Core.hpp>

#include <berth/core/error.hpp>

#include "suites/kokkos/kokkos_instance.hpp"

namespace berth::bench::kokkos {
namespace {

using Space = Kokkos::DefaultExecutionSpace;

std::optional<Space> started;

void stop() {
  started.reset();
  Kokkos::finalize();
}

Kokkos::RangePolicy<Space> range(std::int64_t items) {
  return {instance(), 0, items};
}

}  // namespace

Space const& instance() {
  if (!started) throw Error("Kokkos was not started");
  return *started;
}

std::string start(detail::Place const& place) {
  if (place.space != Space::name()) return std::string("this Kokkos runs on ") + Space::name();
  if (!Kokkos::is_initialized()) {
    Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
    if (std::atexit(stop) != 0) return "Kokkos could not be registered for finalising";
#if defined(KOKKOS_ENABLE_CUDA)
    started.emplace(static_cast<cudaStream_t>(place.queue.stream));
#else
    started.emplace();
#endif
  }
  return {};
}

void mark(Mark const& work) {
  Kokkos::parallel_for("mark", range(Mark::items), work);
}

void mark(Mark const& work, int occupancy) {
  using Kokkos::Experimental::DesiredOccupancy;
  Kokkos::parallel_for(
      "mark", Kokkos::Experimental::prefer(range(Mark::items), DesiredOccupancy{occupancy}), work);
}

template <class Real>
void triad(Triad<Real> const& work, std::int64_t items) {
  Kokkos::parallel_for("triad", range(items), work);
}

template <class Real>
void triad_over_box(Triad<Real> const& work, std::int64_t rows) {
  using Rank = Kokkos::Rank<2, Kokkos::Iterate::Right, Kokkos::Iterate::Right>;
  using Box = Kokkos::MDRangePolicy<Space, Rank, Kokkos::IndexType<std::int64_t>>;
  Kokkos::parallel_for("triad", Box(instance(), {0, 0}, {rows, work.row}), work);
}

template <class T>
void reduce(SumOf<T> const& work, std::int64_t items, T* result, bool on_device) {
  if (on_device) {
    Kokkos::parallel_reduce(
        "sum", range(items), work,
        Kokkos::View<T, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(result));
  } else {
    Kokkos::parallel_reduce("sum", range(items), work, *result);
  }
}

template <class Work>
void count_keys(Work const& work, std::int64_t items, int* bins) {
  Kokkos::parallel_reduce("count", range(items), work,
                          Kokkos::View<int*, Kokkos::HostSpace>(bins, work.value_count));
}

template <class T, bool Inclusive>
void scan(PrefixSums<T, Inclusive> const& work, std::int64_t items) {
  Kokkos::parallel_scan("scan", range(items), work);
}

template void reduce(SumOf<int> const&, std::int64_t, int*, bool);
template void reduce(SumOf<float> const&, std::int64_t, float*, bool);
template void reduce(SumOf<double> const&, std::int64_t, double*, bool);
template void count_keys(CountKeys const&, std::int64_t, int*);
template void count_keys(CountKeysAndJoin const&, std::int64_t, int*);
template void scan(PrefixSums<int> const&, std::int64_t);
template void scan(PrefixSums<int, true> const&, std::int64_t);
template void scan(PrefixSums<float> const&, std::int64_t);
template void scan(PrefixSums<double> const&, std::int64_t);
template void triad(Triad<float> const&, std::int64_t);
template void triad(Triad<double> const&, std::int64_t);
template void triad_over_box(Triad<float> const&, std::int64_t);
template void triad_over_box(Triad<double> const&, std::int64_t);

}  // namespace berth::bench::kokkos
