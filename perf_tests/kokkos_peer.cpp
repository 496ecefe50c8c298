#include <cstdlib>

#include <Kokkos_Core.hpp>

#include "peers.hpp"

namespace berth::bench::kokkos {

using Space = Kokkos::DefaultExecutionSpace;

std::string start(std::string_view space) {
  if (space != Space::name()) return std::string("this Kokkos runs on ") + Space::name();
  if (!Kokkos::is_initialized()) {
    Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
    if (std::atexit(Kokkos::finalize) != 0) return "Kokkos could not be registered for finalising";
  }
  return {};
}

void fence() {
  Space().fence();
}

void mark(Mark const& work) {
  Kokkos::parallel_for("mark", Kokkos::RangePolicy<Space>(0, Mark::items), work);
}

void mark(Mark const& work, int occupancy) {
  using Kokkos::Experimental::DesiredOccupancy;
  Kokkos::parallel_for("mark",
                       Kokkos::Experimental::prefer(Kokkos::RangePolicy<Space>(0, Mark::items),
                                                    DesiredOccupancy{occupancy}),
                       work);
}

template <class Real>
void triad(Triad<Real> const& work, std::int64_t items) {
  Kokkos::parallel_for("triad", Kokkos::RangePolicy<Space>(0, items), work);
}

template <class Real>
void triad_over_box(Triad<Real> const& work, std::int64_t rows) {
  using Rank = Kokkos::Rank<2, Kokkos::Iterate::Right, Kokkos::Iterate::Right>;
  using Box = Kokkos::MDRangePolicy<Space, Rank, Kokkos::IndexType<std::int64_t>>;
  Kokkos::parallel_for("triad", Box({0, 0}, {rows, work.row}), work);
}

template <class T>
void reduce(SumOf<T> const& work, std::int64_t items, T* result, bool on_device) {
  Kokkos::RangePolicy<Space> const range(0, items);
  if (on_device) {
    Kokkos::parallel_reduce(
        "sum", range, work,
        Kokkos::View<T, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(result));
  } else {
    Kokkos::parallel_reduce("sum", range, work, *result);
  }
}

template <class T, bool Inclusive>
void scan(PrefixSums<T, Inclusive> const& work, std::int64_t items) {
  Kokkos::parallel_scan("scan", Kokkos::RangePolicy<Space>(0, items), work);
}

template void reduce(SumOf<int> const&, std::int64_t, int*, bool);
template void reduce(SumOf<float> const&, std::int64_t, float*, bool);
template void reduce(SumOf<double> const&, std::int64_t, double*, bool);
template void scan(PrefixSums<int> const&, std::int64_t);
template void scan(PrefixSums<int, true> const&, std::int64_t);
template void scan(PrefixSums<float> const&, std::int64_t);
template void scan(PrefixSums<double> const&, std::int64_t);
template void triad(Triad<float> const&, std::int64_t);
template void triad(Triad<double> const&, std::int64_t);
template void triad_over_box(Triad<float> const&, std::int64_t);
template void triad_over_box(Triad<double> const&, std::int64_t);

}  // namespace berth::bench::kokkos
