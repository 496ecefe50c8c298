#include <algorithm>
#include <bit>
#include <initializer_list>
#include <limits>

#include <berth/kernels/gemm/choice.hpp>
#include <berth/kernels/gemm/host_kernel.hpp>

namespace berth::detail::gemm {
namespace {

constexpr int least_stages = 3;
constexpr int most_stages = 5;
constexpr int most_block_columns = 1 << 30;

/// `usual` first, then each of the others once.
Parameter parameter(char const* name, std::int64_t usual, std::vector<std::int64_t> const& others) {
  Parameter made{name, {usual}};
  for (std::int64_t const value : others) {
    if (std::ranges::count(made.values, value) == 0) made.values.push_back(value);
  }
  return made;
}

int read_value(Parameters const& parameters, std::string_view name, int least, int most) {
  auto const found = std::ranges::find(parameters, name, &Parameters::Named::first);
  if (found == parameters.end()) {
    extend::fail("gemm: the tuning has no parameter '", name,
                 "'; it must come from tune_gemm, on this kind of execution space");
  }
  if (found->second < least || found->second > most) {
    extend::fail("gemm: the parameter '", name, "' must be from ", least, " to ", most, ", but is ",
                 found->second);
  }
  return static_cast<int>(found->second);
}

/// The size of a part, in whole `unit`s, if `size` is cut into `parts`.
std::int64_t share_of(std::int64_t size, std::int64_t parts, std::int64_t unit) {
  return std::min(extend::round_up(extend::divide_up(std::max<std::int64_t>(size, 1), parts), unit),
                  most_block_columns / unit * unit);
}

/// The steps of a pass, if all passes over k are alike and have at most `most`.
std::int64_t even_depth(int k, int most) {
  return share_of(k, extend::divide_up(std::max(k, 1), most), 1);
}

std::string size_class(std::int64_t size) {
  auto const bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size)));
  return std::to_string(extend::round_up(size, std::int64_t{1} << std::max(bits - 3, 0)));
}

}  // namespace

TileChooser::TileChooser(Sizes sizes, DeviceFacts const& device)
    : sizes_(sizes),
      tiles_(sizes.element_bytes == sizeof(float) ? std::span<Tile const>(float_tiles)
                                                  : std::span<Tile const>(double_tiles)),
      multiprocessors_(std::max(device.multiprocessors, 1)),
      max_scratch_(device.max_shared_per_block) {}

Tile const& TileChooser::tile(int index) const {
  return tiles_[static_cast<std::size_t>(index)];
}

// The time is that of the multiprocessor which gets the most tiles.
TileChoice TileChooser::usual() const {
  TileChoice best{.tile = static_cast<int>(tiles_.size()) - 1, .stages = least_stages, .band = 1};
  double least = std::numeric_limits<double>::infinity();
  for (int index = 0; index < std::ssize(tiles_); ++index) {
    Tile const& each = tile(index);
    auto const teams = each.teams_for(sizes_.rows, sizes_.columns);
    auto const turns = extend::divide_up<std::int64_t>(teams, multiprocessors_);
    // With one warp for each scheduler, nothing fills the waits.
    double const delay = turns == 1 && each.members() <= 128 ? 1.15 : 1;
    double const time = delay * static_cast<double>(turns) * each.rows * each.columns / each.speed;
    if (time >= least || !fits({index, least_stages, 1})) continue;
    least = time;
    // A team that has its multiprocessor to itself must hide the memory's latency on its own.
    bool const deeper = turns == 1 && fits({index, least_stages + 1, 1});
    best = TileChoice{index, deeper ? least_stages + 1 : least_stages, turns > 1 ? 8 : 1};
  }
  return best;
}

std::vector<Parameter> TileChooser::parameters() const {
  TileChoice const first = usual();
  std::vector<std::int64_t> tiles;
  tiles.reserve(tiles_.size());
  for (int index = 0; index < std::ssize(tiles_); ++index) tiles.push_back(index);
  // The order of the tiles matters only if they do not all run at once.
  std::vector<std::int64_t> bands;
  if (first.band > 1) bands = {1, 4, 16};
  return {parameter("tile", first.tile, tiles), parameter("stages", first.stages, {3, 4, 5}),
          parameter("band", first.band, bands)};
}

TileChoice TileChooser::read(Parameters const& parameters) const {
  return {read_value(parameters, "tile", 0, static_cast<int>(tiles_.size()) - 1),
          read_value(parameters, "stages", least_stages, most_stages),
          read_value(parameters, "band", 1, 1024)};
}

bool TileChooser::fits(TileChoice choice) const {
  return tile(choice.tile).scratch_elements(choice.stages) * sizes_.element_bytes <= max_scratch_;
}

int BlockChooser::row_unit() const {
  return host_row_unit_bytes / sizes_.element_bytes;
}

// The time is that of the thread which gets the most blocks. Each block packs its own factors.
BlockChoice BlockChooser::usual() const {
  constexpr double products_worth_a_thread = 1 << 18;
  constexpr double packing_in_products = 32;
  constexpr int most_units = 4;
  double const products = 1.0 * sizes_.rows * sizes_.columns * std::max(sizes_.k, 1);
  auto const threads =
      static_cast<int>(std::clamp<double>(products / products_worth_a_thread, 1, threads_));

  BlockChoice best{.rows = 0, .columns = 0, .depth = static_cast<int>(even_depth(sizes_.k, 384))};
  double least = std::numeric_limits<double>::infinity();
  for (int rows = row_unit(); rows <= most_units * row_unit(); rows += row_unit()) {
    for (int across = 1; across <= threads; ++across) {
      auto const columns = share_of(sizes_.columns, across, host_column_unit);
      auto const teams = extend::divide_up(sizes_.rows, rows) *
                         extend::divide_up<std::int64_t>(sizes_.columns, columns);
      double const height = std::min(rows, sizes_.rows);
      auto const width = static_cast<double>(columns);
      double const time = static_cast<double>(extend::divide_up<std::int64_t>(teams, threads)) *
                          (height * width + packing_in_products * (height + width));
      if (time >= least) continue;
      least = time;
      best.rows = rows;
      best.columns = static_cast<int>(columns);
    }
  }
  return best;
}

std::vector<Parameter> BlockChooser::parameters() const {
  BlockChoice const first = usual();
  std::vector<std::int64_t> rows;
  for (std::int64_t const units : {1, 2, 4, 6, 8}) {
    rows.push_back(std::min(units * row_unit(), share_of(sizes_.rows, 1, row_unit())));
  }
  std::vector<std::int64_t> columns;
  for (int across = 1; across <= 2 * threads_; across *= 2) {
    columns.push_back(share_of(sizes_.columns, across, host_column_unit));
  }
  int const k = sizes_.k;
  return {parameter("rows", first.rows, rows), parameter("columns", first.columns, columns),
          parameter("depth", first.depth,
                    {even_depth(k, 128), even_depth(k, 256), even_depth(k, max_host_depth)})};
}

BlockChoice BlockChooser::read(Parameters const& parameters) const {
  return {extend::round_up(read_value(parameters, "rows", 1, 4096), row_unit()),
          read_value(parameters, "columns", 1, most_block_columns),
          read_value(parameters, "depth", 1, max_host_depth)};
}

bool BlockChooser::fits(BlockChoice choice) const {
  return host_scratch_bytes(choice.rows, choice.depth, sizes_.element_bytes) <=
         Serial::max_scratch();
}

std::vector<Parameter> with_values(std::vector<Parameter> usual,
                                   std::vector<Parameter> const& given) {
  for (Parameter const& each : given) {
    auto const found = std::ranges::find(usual, each.name, &Parameter::name);
    if (found == usual.end()) {
      std::string names;
      for (Parameter const& known : usual) names += (names.empty() ? "" : ", ") + known.name;
      extend::fail("tune_gemm: there is no parameter '", each.name, "'; this space has: ", names);
    }
    found->values = each.values;
  }
  return usual;
}

std::string label_of(GemmShape const& shape, int element_bytes, bool aligned) {
  std::string label = element_bytes == sizeof(float) ? "gemm/float/" : "gemm/double/";
  label += shape.layout == MatrixLayout::row_major ? "row-major/" : "column-major/";
  for (bool const transposed : {shape.transpose_a, shape.transpose_b}) {
    label += transposed ? 'T' : 'N';
  }
  label += '/' + size_class(shape.m) + 'x' + size_class(shape.n) + 'x' + size_class(shape.k);
  return aligned ? label : label + "/unaligned";
}

}  // namespace berth::detail::gemm
