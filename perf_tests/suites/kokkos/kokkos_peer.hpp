// Kokkos's side of the benchmarks. These functions exist only if CMake found it.
#pragma once

#include <cstdint>
#include <string>

#include <berth/backends/launch/place.hpp>

#include "harness/workloads.hpp"

namespace berth::bench::kokkos {

/// Starts Kokkos. Returns why it cannot stand beside Berth in this place, or nothing. The launches
/// below go to the place's stream, so that the same events time both.
std::string start(detail::Place const& place);

void mark(Mark const& work);
void mark(Mark const& work, int occupancy);
template <class Real>
void triad(Triad<Real> const& work, std::int64_t items);
template <class Real>
void triad_over_box(Triad<Real> const& work, std::int64_t rows);

/// `result` is in the memory of Kokkos's default space if `on_device`.
template <class T>
void reduce(SumOf<T> const& work, std::int64_t items, T* result, bool on_device);
/// `bins` is in host memory.
template <class Work>
void count_keys(Work const& work, std::int64_t items, int* bins);
template <class T, bool Inclusive>
void scan(PrefixSums<T, Inclusive> const& work, std::int64_t items);

}  // namespace berth::bench::kokkos
