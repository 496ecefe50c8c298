#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <initializer_list>
#include <limits>

#include <berth/kernels/gemm/choice.hpp>
#include <berth/kernels/gemm/host_kernel.hpp>
#include <berth/kernels/gemm/tile_cost.hpp>

namespace berth::detail::gemm {
namespace {

constexpr int least_stages = 3;
constexpr int most_stages = 5;
constexpr int most_parts = extend::TeamWorkspace::counters;
constexpr int most_workspace_bytes = 32 << 20;
constexpr double never = std::numeric_limits<double>::max();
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

/// A level of the tree costs a round trip to memory, in which a team could have read many sums. So
/// the tree is as flat as that allows, and then as narrow as it can be.
int fan_in_for(int parts, Tile const& tile, int tile_bytes) {
  int const widest = std::clamp((256 << 10) / tile_bytes, 8, tile.is_thin() ? 1024 : 32);
  int const levels = levels_of(parts, widest);
  if (levels == 1) return parts;
  auto fan_in = std::max(static_cast<int>(levels == 2 ? std::sqrt(parts) : 2), 2);
  while (levels_of(parts, fan_in) > levels) ++fan_in;
  return fan_in;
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

bool TileChooser::is_candidate(int index) const {
  Tile const& each = tile(index);
  bool const longer_than_c = each.rows > std::max(sizes_.rows, each.member_rows) ||
                             each.columns > std::max(sizes_.columns, each.member_columns);
  return !(each.is_thin() && longer_than_c) &&
         fits({.tile = index, .stages = least_stages, .band = 1});
}

TileChooser::Estimate TileChooser::whole(int index) const {
  TileChoice const choice{.tile = index, .stages = least_stages, .band = 1};
  if (!is_candidate(index)) return {choice, never};
  return {choice, TileCost(sizes_, tile(index), multiprocessors_).of(split(choice))};
}

// It tries the splits that give a quarter or a half of the multiprocessors a part, and those that
// give each from one to five.
TileChooser::Estimate TileChooser::in_parts(int index, Estimate best) const {
  TileCost const cost(sizes_, tile(index), multiprocessors_);
  TileChoice choice{.tile = index, .stages = least_stages, .band = 1};
  if (cost.least_in_parts() >= best.time || !is_candidate(index)) return best;
  auto const last_round =
      static_cast<int>(tile(index).teams_for(sizes_.rows, sizes_.columns) % multiprocessors_);
  if (last_round == 0) return best;
  for (int const quarters : {1, 2, 4, 8, 12, 16, 20}) {
    int const parts = std::min(quarters * multiprocessors_ / (4 * last_round), most_parts);
    if (parts <= choice.parts) continue;
    choice.parts = parts;
    Split const made = split(choice);
    double const time = cost.of(made);
    if (time < best.time) best = Estimate{{index, least_stages, 1, made.parts}, time};
    if (made.steps <= tile(index).depth) break;
  }
  return best;
}

TileChooser::Estimate TileChooser::fastest() const {
  auto const count = static_cast<int>(tiles_.size());
  Estimate best = whole(count - 1);
  for (int index = 0; index < count - 1; ++index) {
    if (Estimate const each = whole(index); each.time < best.time) best = each;
  }
  if (best.time <= TileCost::level) return best;
  for (int index = count - 1; index >= 0; --index) best = in_parts(index, best);
  return best;
}

// Weighing the splits takes longer than a launch, so each thread remembers its latest answers.
TileChoice TileChooser::usual() const {
  struct Known {
    Sizes sizes{};
    int multiprocessors = 0;
    int max_scratch = 0;
    TileChoice choice{};
  };
  thread_local std::array<Known, 8> latest;
  thread_local std::size_t oldest = 0;
  for (Known const& known : latest) {
    if (known.sizes == sizes_ && known.multiprocessors == multiprocessors_ &&
        known.max_scratch == max_scratch_) {
      return known.choice;
    }
  }
  Known& known = latest.at(oldest++ % latest.size());
  known = Known{sizes_, multiprocessors_, max_scratch_, choose()};
  return known.choice;
}

TileChoice TileChooser::choose() const {
  TileChoice choice = fastest().choice;
  Tile const& chosen = tile(choice.tile);
  // A further stage hides the memory's latency for a team that has its multiprocessor to itself, or
  // whose slabs are soon used up. It must not cost a resident team.
  auto const together = std::clamp<std::int64_t>(
      extend::divide_up<std::int64_t>(split(choice).teams(), multiprocessors_), 1, chosen.resident);
  if ((together == 1 || chosen.rows * chosen.columns < 1024) &&
      together * chosen.scratch_bytes(least_stages + 1, sizes_.element_bytes) <= max_scratch_) {
    ++choice.stages;
  }
  // The order of the tiles matters only if they do not all run at once.
  if (chosen.teams_for(sizes_.rows, sizes_.columns) > multiprocessors_) choice.band = 8;
  return choice;
}

// Splits and thin tiles are listed only where they have a chance, since each value multiplies the
// candidates.
std::vector<Parameter> TileChooser::parameters() const {
  TileChoice const first = usual();
  double const limit = 1.3 * fastest().time;
  std::vector<std::int64_t> tiles;
  std::vector<std::int64_t> parts{1};
  for (int index = 0; index < std::ssize(tiles_); ++index) {
    Estimate const best = in_parts(index, whole(index));
    if (!tile(index).is_thin() || best.time < 2 * limit) tiles.push_back(index);
    if (best.time < limit) parts.push_back(best.choice.parts);
  }
  if (first.parts > 1) {
    parts.insert(parts.end(), {first.parts / 2, std::min(2 * first.parts, most_parts)});
  }
  std::vector<std::int64_t> bands;
  if (first.band > 1) bands = {1, 4, 16};
  return {parameter("tile", first.tile, tiles), parameter("stages", first.stages, {3, 4}),
          parameter("band", first.band, bands), parameter("parts", first.parts, parts)};
}

TileChoice TileChooser::read(Parameters const& parameters) const {
  bool const has_parts = std::ranges::count(parameters, "parts", &Parameters::Named::first) > 0;
  return {read_value(parameters, "tile", 0, static_cast<int>(tiles_.size()) - 1),
          read_value(parameters, "stages", least_stages, most_stages),
          read_value(parameters, "band", 1, 1024),
          has_parts ? read_value(parameters, "parts", 1, most_parts) : 1};
}

bool TileChooser::fits(TileChoice choice) const {
  return tile(choice.tile).scratch_bytes(choice.stages, sizes_.element_bytes) <= max_scratch_;
}

Split TileChooser::split(TileChoice choice) const {
  Tile const& each = tile(choice.tile);
  std::int64_t const tiles = each.teams_for(sizes_.rows, sizes_.columns);
  Split made{.whole_tiles = tiles};
  if (choice.parts == 1) return made;
  auto const last_round = static_cast<int>(tiles % multiprocessors_);
  int const tile_bytes = each.rows * each.columns * sizes_.element_bytes;
  int const slots = std::min(most_parts, most_workspace_bytes / tile_bytes);
  int const slabs = extend::divide_up(sizes_.k, each.depth);
  int const parts = last_round == 0 ? 1 : std::min({choice.parts, slots / last_round, slabs});
  if (parts <= 1) return made;

  int const slabs_each = extend::divide_up(slabs, parts);
  made.whole_tiles -= last_round;
  made.tiles = last_round;
  made.parts = extend::divide_up(slabs, slabs_each);
  made.steps = slabs_each * each.depth;
  made.fan_in = fan_in_for(made.parts, each, tile_bytes);
  return made;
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
