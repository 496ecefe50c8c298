#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include <berth/kernels/neighbors/sample.hpp>

namespace berth::detail::neighbors {

void KeyCounter::reset(std::size_t keys) {
  auto const bits = static_cast<int>(std::bit_width(2 * keys + 1));
  entries_.assign(std::size_t{1} << bits, {});
  shift_ = 64 - bits;
}

KeyCounter::Entry& KeyCounter::entry_of(std::uint64_t key) {
  std::size_t place = (key ^ key >> 32) * 0x9E37'79B9'7F4A'7C15U >> shift_;
  while (entries_[place].count > 0 && entries_[place].key != key) {
    place = (place + 1) & (entries_.size() - 1);
  }
  entries_[place].key = key;
  return entries_[place];
}

int sample_size(int population) {
  return std::min(population,
                  extend::round_up(std::max(static_cast<int>(std::sqrt(population)), 256), 64));
}

template <class Real>
Bounds<Real> bulk_of(Sample<Real> const& sample) {
  std::array<Real, 256> memory{};
  std::span const values(memory.data(), std::min(memory.size(), sample.points.size()));
  auto const outer = std::ssize(values) / 20;
  Bounds<Real> bulk;
  for (auto const axis : {&Point<Real>::x, &Point<Real>::y, &Point<Real>::z}) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = sample.points[i * sample.points.size() / values.size()].*axis;
    }
    std::ranges::nth_element(values, values.begin() + outer);
    bulk.lower.*axis = values.begin()[outer];
    std::ranges::nth_element(values, values.end() - 1 - outer);
    bulk.upper.*axis = values.end()[-1 - outer];
  }
  return bulk;
}

template <class Real>
bool is_tiny(Sample<Real> const& sample) {
  // The root of the least normal number over epsilon, times a margin of about a thousand.
  constexpr auto large_side = static_cast<Real>(sizeof(Real) == 4 ? 1e-9 : 1e-135);
  if (sample.population < 2) return false;
  if (sample.summary.bounds.longest_side() <= large_side) return true;

  // Most clouds are told by this, which is much quicker than finding the bulk.
  std::size_t apart = 0;
  for (std::size_t i = 1; i < sample.points.size(); ++i) {
    Bounds<Real> pair{sample.points[i], sample.points[i]};
    pair.include(sample.points[i - 1]);
    apart += pair.longest_side() > large_side ? 1U : 0U;
    if (4 * apart > 3 * sample.points.size()) return false;
  }
  Real const side = bulk_of(sample).longest_side();
  return side > 0 && side <= large_side / 1000;
}

template Bounds<float> bulk_of(Sample<float> const&);
template Bounds<double> bulk_of(Sample<double> const&);
template bool is_tiny(Sample<float> const&);
template bool is_tiny(Sample<double> const&);

}  // namespace berth::detail::neighbors
