#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <utility>

#include <berth/kernels/histogram/host_rows.hpp>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace berth::detail::histogram {
namespace {

/// A GradientSum that one instruction adds.
using Both [[gnu::vector_size(16), gnu::may_alias]] = double;

constexpr int block_rows = 2048;

Both* as_both(GradientSum* sums) {
  return reinterpret_cast<Both*>(sums);
}

Both widened(GradientPair pair) {
  return Both{pair.gradient, pair.hessian};
}

/// Moves sums to memory without reading it first, and leaves zeros behind.
void stream_out(Both* from, int count, Both* to) {
  for (int i = 0; i < count; ++i) {
#if defined(__SSE2__)
    _mm_stream_pd(reinterpret_cast<double*>(to + i), from[i]);
#else
    to[i] = from[i];
#endif
    from[i] = Both{};
  }
}

void end_streaming() {
#if defined(__SSE2__)
  _mm_sfence();
#endif
}

}  // namespace

/// A block of rows, transposed so that each group's words lie together.
struct RowAdder::Staging {
  using Word = std::array<std::uint8_t, group_features>;

  Both gradients[block_rows];
  Word words[most_groups][block_rows + 8];  // The extra line keeps the groups in different sets.
  Both sums[group_features * 256];
};

namespace {

/// Adds a band of a matrix of bytes, a block of rows and a group of features at a time.
class ByteRows {
 public:
  ByteRows(Job const& job, Band const& band, RowAdder::Staging& staging)
      : job_(job),
        arrays_(job.arrays),
        band_(band),
        staging_(staging),
        bytes_(arrays_.matrix.strip(0) + std::ptrdiff_t{band.first} * group_features) {}

  /// Slots up to `horizon` are fetched ahead of their turn.
  void add(extend::IndexRange slots, std::int64_t horizon, Both* sums) {
    for (std::int64_t first = slots.first; first < slots.last; first += block_rows) {
      stage({first, std::min(first + block_rows, slots.last)}, horizon);
      for (int group = 0; group < band_.groups; ++group) add_group(group, sums + start_of(group));
    }
  }

  /// For at most one block.
  void stream(extend::IndexRange slots, std::int64_t horizon, Both* sums) {
    stage(slots, horizon);
    for (int group = 0; group < band_.groups; ++group) {
      add_group(group, staging_.sums);
      stream_out(staging_.sums, start_of(group + 1) - start_of(group), sums + start_of(group));
    }
    end_streaming();
  }

 private:
  [[nodiscard]] int first_feature(int group) const {
    return std::min((band_.first + group) * group_features, arrays_.matrix.features);
  }

  [[nodiscard]] int start_of(int group) const {
    return arrays_.matrix.first_bins[first_feature(group)] - band_.first_bin;
  }

  [[nodiscard]] std::uint8_t const* bytes_of(std::int64_t row) const {
    return bytes_ + row * arrays_.matrix.part_size;
  }

  /// Into the second cache.
  void prefetch(std::int64_t slot) const {
    std::int64_t const row = arrays_.row_in(slot);
    if (!arrays_.has_row(row)) return;
    int const last = band_.groups * group_features - 1;
    __builtin_prefetch(bytes_of(row), 0, 2);
    __builtin_prefetch(bytes_of(row) + last / 2, 0, 2);
    __builtin_prefetch(bytes_of(row) + last, 0, 2);
    __builtin_prefetch(arrays_.gradients + row, 0, 2);
  }

  void stage(extend::IndexRange block, std::int64_t horizon) {
    rows_ = static_cast<int>(block.last - block.first);
    constexpr int line_rows = 8;  // Stores to one cache line cost less if they follow each other.
    int i = 0;
    for (; i + line_rows <= rows_; i += line_rows) stage_rows<line_rows>(block.first, i);
    for (; i < rows_; ++i) stage_rows<1>(block.first, i);
    ahead_ = {block.last, std::min(block.last + rows_, horizon)};
  }

  template <int Count>
  void stage_rows(std::int64_t block, int first) {
    std::uint8_t const* bytes[Count];
    for (int i = 0; i < Count; ++i) {
      std::int64_t const row = arrays_.row_in(block + first + i);
      if (!arrays_.has_row(row)) job_.refuse_row(row);
      staging_.gradients[first + i] = widened(arrays_.gradients[row]);
      bytes[i] = bytes_of(row);
    }
    auto* words = staging_.words;
    for (int at = 0, end = band_.groups * group_features; at < end; at += group_features, ++words) {
      for (int i = 0; i < Count; ++i) {
        std::memcpy(&(*words)[first + i], bytes[i] + at, group_features);
      }
    }
  }

  /// `sums` is the group's first. Meanwhile it fetches its share of the next block.
  template <std::size_t... Feature>
  [[gnu::noinline]] void add_features(int group, Both* sums,
                                      std::index_sequence<Feature...> /*all*/) {
    int const* const first_bins = arrays_.matrix.first_bins + first_feature(group);
    std::array const bins{(sums + (first_bins[Feature] - first_bins[0]))...};
    auto const* word = staging_.words[group];
    Both const* gradient = staging_.gradients;
    constexpr int fetched_at_once = 4;
    int const run = fetched_at_once * band_.groups;
    for (int left = rows_; left > 0; left -= run) {
      for (int i = 0; i < fetched_at_once && ahead_.first < ahead_.last; ++i)
        prefetch(ahead_.first++);
      for (auto const* const end = word + std::min(run, left); word != end; ++word) {
        Both const pair = *gradient++;
        ((bins[Feature][(*word)[Feature]] += pair), ...);
      }
    }
  }

  template <std::size_t Features = group_features>
  void add_group(int group, Both* sums) {
    if constexpr (Features > 1) {
      if (first_feature(group + 1) - first_feature(group) < int{Features}) {
        add_group<Features - 1>(group, sums);
        return;
      }
    }
    add_features(group, sums, std::make_index_sequence<Features>{});
  }

  Job const& job_;
  Arrays const& arrays_;
  Band const& band_;
  RowAdder::Staging& staging_;
  std::uint8_t const* bytes_;
  int rows_ = 0;
  extend::IndexRange ahead_;
};

template <class Entry>
void add_entries(Job const& job, Band const& band, extend::IndexRange slots, Both* sums) {
  constexpr std::int64_t ahead = 8;
  Arrays const arrays = job.arrays;
  std::int64_t const* const offsets = arrays.matrix.band(band.first);
  auto const* const entries = static_cast<Entry const*>(arrays.matrix.cells);
  for (std::int64_t slot = slots.first; slot < slots.last; ++slot) {
    // A row's entries can be fetched once its offset has arrived.
    if (slot + 2 * ahead < slots.last) {
      if (auto const far = arrays.row_in(slot + 2 * ahead); arrays.has_row(far)) {
        __builtin_prefetch(offsets + far);
        __builtin_prefetch(arrays.gradients + far);
      }
      if (auto const near = arrays.row_in(slot + ahead); arrays.has_row(near)) {
        __builtin_prefetch(entries + offsets[near]);
        __builtin_prefetch(entries + offsets[near + 1]);
      }
    }
    std::int64_t const row = arrays.row_in(slot);
    if (!arrays.has_row(row)) job.refuse_row(row);
    Both const pair = widened(arrays.gradients[row]);
    Entry const* const end = entries + offsets[row + 1];
    for (Entry const* entry = entries + offsets[row]; entry != end; ++entry) sums[*entry] += pair;
  }
}

}  // namespace

RowAdder::RowAdder(Job const& job)
    : job_(job),
      streams_(job.size() * std::int64_t{sizeof(GradientSum)} > extend::host_caches().last / 2) {
  if (job.arrays.matrix.storage != Storage::bytes) return;
  staging_ = new (workspace_.reserve(sizeof(Staging))) Staging;
  if (streams_) std::ranges::fill(staging_->sums, Both{});
}

void RowAdder::add(Band const& band, extend::IndexRange slots, GradientSum* sums) const {
  switch (job_.arrays.matrix.storage) {
    case Storage::bytes:
      ByteRows(job_, band, *staging_).add(slots, slots.last, as_both(sums));
      break;
    case Storage::short_entries:
      add_entries<std::uint16_t>(job_, band, slots, as_both(sums));
      break;
    case Storage::long_entries: add_entries<std::uint32_t>(job_, band, slots, as_both(sums)); break;
  }
}

void RowAdder::overwrite(Band const& band, extend::IndexRange slots, GradientSum* sums) const {
  std::int64_t const horizon = job_.nodes.start(job_.nodes.count());
  if (staging_ != nullptr && streams_ && slots.last - slots.first <= block_rows) {
    ByteRows(job_, band, *staging_).stream(slots, horizon, as_both(sums));
    return;
  }
  std::memset(as_both(sums), 0, static_cast<std::size_t>(band.bins) * sizeof(GradientSum));
  if (staging_ != nullptr) {
    ByteRows(job_, band, *staging_).add(slots, horizon, as_both(sums));
  } else {
    add(band, slots, sums);
  }
}

}  // namespace berth::detail::histogram
