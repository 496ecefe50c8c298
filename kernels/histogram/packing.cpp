#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>
#include <limits>
#include <numeric>

#include <berth/extend.hpp>
#include <berth/kernels/histogram/packing.hpp>

namespace berth::detail::histogram {
namespace {

constexpr int most_of_any = std::numeric_limits<int>::max();
constexpr int short_bins = 1 << 16;
constexpr std::size_t section_alignment = 256;

/// Reads checked values.
class ValueReader {
 public:
  ValueReader(BinnedValues const& values, std::span<int const> first_bins)
      : values_(values), first_bins_(first_bins), features_(std::ssize(values.bin_counts)) {}

  /// Calls `visit(feature, its bin)`.
  template <class Visit>
  void visit(std::int64_t row, Visit const& visit) const {
    auto const at = static_cast<std::size_t>(row);
    std::int64_t const first = values_.sparse ? values_.row_offsets[at] : row * features_;
    std::int64_t const last = values_.sparse ? values_.row_offsets[at + 1] : first + features_;
    for (std::int64_t i = first; i < last; ++i) {
      std::int64_t const feature = values_.sparse ? values_.features.data()[i] : i - first;
      if (feature < 0 || feature >= features_) {
        extend::fail("row ", row, " has the feature ", feature, ", but there are ", features_,
                     ", counted from 0");
      }
      int const bin = values_.short_bins ? static_cast<std::uint16_t const*>(values_.bins)[i]
                                         : static_cast<std::uint8_t const*>(values_.bins)[i];
      if (int const count = values_.bin_counts.data()[feature]; bin >= count) {
        extend::fail("row ", row, " has the bin ", bin, " of feature ", feature, ", which has ",
                     count, ", counted from 0");
      }
      visit(static_cast<int>(feature), bin);
    }
  }

  /// Calls `visit(bin among all features')`.
  template <class Visit>
  void visit_bins(std::int64_t row, Visit const& each) const {
    visit(row, [&](int feature, int bin) { each(first_bins_.data()[feature] + bin); });
  }

  void refuse_repeats(std::int64_t row) const {
    if (!values_.sparse) return;
    auto const at = static_cast<std::size_t>(row);
    auto const first = values_.features.begin() + values_.row_offsets[at];
    auto const last = values_.features.begin() + values_.row_offsets[at + 1];
    if (std::adjacent_find(first, last, std::greater_equal{}) == last) return;
    std::vector<std::int32_t> sorted(first, last);
    std::ranges::sort(sorted);
    if (auto const twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
      extend::fail("row ", row, " has the feature ", *twice, " twice");
    }
  }

 private:
  BinnedValues const& values_;
  std::span<int const> first_bins_;
  std::int64_t features_;
};

void for_all_rows(Layout const& layout, int threads,
                  std::function<void(std::int64_t)> const& body) {
  constexpr std::int64_t worth_threads = 1 << 16;
  parallel_for("berth::bin_matrix",
               prefer(RangePolicy(DefaultHostSpace{}, 0, layout.rows),
                      ThreadCount(layout.entries < worth_threads ? 1 : threads)),
               body);
}

void fill_strips(ValueReader const& reader, Layout const& layout, int threads) {
  for_all_rows(layout, threads, [&](std::int64_t row) {
    auto const row_of = [&](int part) {
      return const_cast<std::uint8_t*>(layout.strip(part)) + row * layout.size_of(part);
    };
    std::fill_n(row_of(layout.parts - 1), layout.last_size, 0);
    std::uint8_t* next = nullptr;
    int part = 0;
    reader.visit(row, [&](int feature, int bin) {
      if (feature == part * layout.part_size) next = row_of(part++);
      *next++ = static_cast<std::uint8_t>(bin);
    });
  });
}

void fill_bands(ValueReader const& reader, Layout const& layout, int threads) {
  auto* const offsets = const_cast<std::int64_t*>(layout.offsets);
  std::int64_t const lists = layout.rows * layout.parts;
  // A list's cursor is the next list's offset. It first counts the entries; the scan makes it the
  // list's start, and filling the list advances it to the end, which is that offset's final value.
  auto const cursor = [&](std::int64_t row, int part) -> std::int64_t& {
    return offsets[layout.rows * part + row + 1];
  };
  std::fill_n(offsets, lists + 1, 0);
  for_all_rows(layout, threads, [&](std::int64_t row) {
    reader.visit_bins(row, [&](int bin) { ++cursor(row, bin / layout.part_size); });
    reader.refuse_repeats(row);
  });
  std::exclusive_scan(offsets + 1, offsets + lists + 1, offsets + 1, std::int64_t{0});
  auto* const cells = const_cast<void*>(layout.cells);
  for_all_rows(layout, threads, [&](std::int64_t row) {
    reader.visit_bins(row, [&](int bin) {
      std::int64_t const i = cursor(row, bin / layout.part_size)++;
      if (layout.storage == Storage::short_entries) {
        static_cast<std::uint16_t*>(cells)[i] = static_cast<std::uint16_t>(bin % layout.part_size);
      } else {
        static_cast<std::int32_t*>(cells)[i] = bin % layout.part_size;
      }
    });
  });
}

}  // namespace

Packing::Packing(BinnedValues const& values, int team_cells, int threads)
    : values_(values), threads_(threads) {
  count_bins();
  count_rows();
  if (!values.sparse && layout_.most_bins <= 256) {
    cut_strips(team_cells);
  } else {
    cut_bands(team_cells);
  }
}

void Packing::count_bins() {
  layout_.features = extend::checked("the number of features", values_.bin_counts.size(),
                                     values_.sparse ? 0 : 1, 1 << 30);
  first_bins_.assign(1, 0);
  for (int const count : values_.bin_counts) {
    if (count < 0 || count > short_bins) {
      extend::fail("feature ", first_bins_.size() - 1, " must have from 0 to ", short_bins,
                   " bins, but has ", count);
    }
    if (count > most_of_any - first_bins_.back()) {
      extend::fail("all features together must have at most ", most_of_any, " bins");
    }
    first_bins_.push_back(first_bins_.back() + count);
    layout_.most_bins = std::max(layout_.most_bins, count);
  }
  layout_.total_bins = first_bins_.back();
}

void Packing::count_rows() {
  auto const size = static_cast<std::int64_t>(values_.size);
  layout_.entries = size;
  if (!values_.sparse) {
    if (size % layout_.features != 0) {
      extend::fail(size, " bins are no whole number of rows of ", layout_.features, " features");
    }
    layout_.rows = extend::checked("the number of rows", size / layout_.features, 0);
    return;
  }
  auto const offsets = values_.row_offsets;
  if (values_.features.size() != values_.size) {
    extend::fail("there are ", size, " bins, but ", values_.features.size(), " features for them");
  }
  if (offsets.empty() || offsets.front() != 0 || offsets.back() != size) {
    extend::fail("the row offsets must begin with 0, and end with the number of bins, which is ",
                 size);
  }
  layout_.rows = extend::checked("the number of rows", offsets.size() - 1, 0);
  if (auto const fall = std::ranges::is_sorted_until(offsets); fall != offsets.end()) {
    extend::fail("the row offsets must not fall, but row ", fall - offsets.begin() - 1,
                 " ends before it begins");
  }
}

void Packing::cut_strips(int team_cells) {
  int const features = layout_.features;
  if (team_cells == 0) {
    layout_.parts = 1;
    layout_.part_size = layout_.last_size = extend::round_up(features, 8);
    return;
  }
  // With 32 features, each lane of a warp has a bank of shared memory to itself.
  int const fit = team_cells / extend::round_up(std::max(layout_.most_bins, 1), 4);
  layout_.part_size =
      static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(fit, 4, 32))));
  layout_.parts = extend::divide_up(features, layout_.part_size);
  int const rest = features - (layout_.parts - 1) * layout_.part_size;
  layout_.last_size = static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(rest, 4))));
}

void Packing::cut_bands(int team_cells) {
  std::int64_t const bins = std::max(layout_.total_bins, 1);
  std::int64_t const per_row = layout_.entries / std::max<std::int64_t>(layout_.rows, 1);
  // A band costs each row an offset, and the host a mispredicted branch.
  std::int64_t bands = 1;
  if (team_cells == 0) {
    auto const room =
        std::min<std::int64_t>(extend::host_caches().second / 2 / cell_bytes, short_bins);
    bands = std::clamp<std::int64_t>(per_row / 8, 1, extend::divide_up(bins, room));
  } else if (auto const needed = extend::divide_up<std::int64_t>(bins, team_cells);
             per_row >= 2 * needed) {
    bands = needed;
  }
  layout_.part_size = static_cast<int>(extend::divide_up(bins, bands));
  layout_.parts = static_cast<int>(extend::divide_up<std::int64_t>(bins, layout_.part_size));
  layout_.last_size = layout_.total_bins - (layout_.parts - 1) * layout_.part_size;
  layout_.storage =
      layout_.part_size <= short_bins ? Storage::short_entries : Storage::long_entries;
}

std::size_t Packing::offsets_start() const {
  return extend::round_up(first_bins_.size() * sizeof(int), section_alignment);
}

std::size_t Packing::cells_start() const {
  if (layout_.storage == Storage::bytes) return offsets_start();
  auto const offsets = static_cast<std::size_t>(layout_.rows * layout_.parts + 1);
  return offsets_start() + extend::round_up(offsets * sizeof(std::int64_t), section_alignment);
}

std::size_t Packing::bytes() const {
  std::int64_t const cells =
      layout_.storage == Storage::bytes
          ? layout_.rows * ((layout_.parts - 1) * layout_.part_size + layout_.last_size)
          : layout_.entries * (layout_.storage == Storage::short_entries ? 2 : 4);
  return cells_start() + static_cast<std::size_t>(cells);
}

Layout Packing::at(std::byte const* memory) const {
  Layout layout = layout_;
  layout.first_bins = reinterpret_cast<int const*>(memory);
  layout.offsets = reinterpret_cast<std::int64_t const*>(memory + offsets_start());
  layout.cells = memory + cells_start();
  return layout;
}

void Packing::fill(std::byte* memory) const {
  std::memcpy(memory, first_bins_.data(), first_bins_.size() * sizeof(int));
  ValueReader const reader(values_, first_bins_);
  if (layout_.storage == Storage::bytes) {
    fill_strips(reader, at(memory), threads_);
  } else {
    fill_bands(reader, at(memory), threads_);
  }
}

}  // namespace berth::detail::histogram
