// The settings of a product: what it gets with no tuning, and what the tuner may try.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <berth/extend.hpp>
#include <berth/kernels/gemm/product.hpp>
#include <berth/kernels/gemm/tiles.hpp>
#include <berth/kernels/gemm/work.hpp>

namespace berth::detail::gemm {

/// The sizes of a Product.
struct Sizes {
  int rows;
  int columns;
  int k;
  int element_bytes;
  bool left_along_k = false;
  bool right_along_k = true;

  friend bool operator==(Sizes const&, Sizes const&) = default;
};

template <class Real>
Sizes sizes_of(Product<Real> const& product) {
  return {product.left.lines, product.right.lines,  product.k,
          sizeof(Real),       product.left.along_k, product.right.along_k};
}

struct TileChoice {
  int tile;  ///< Its place in `tiles_of`.
  int stages;
  int band;
  int parts = 1;  ///< The most that a tile is split into.
};

/// The choices on a GPU.
class TileChooser {
 public:
  TileChooser(Sizes sizes, DeviceFacts const& device);

  [[nodiscard]] TileChoice usual() const;
  [[nodiscard]] std::vector<Parameter> parameters() const;
  /// Throws Error if a parameter is missing or out of range.
  [[nodiscard]] TileChoice read(Parameters const& parameters) const;
  [[nodiscard]] bool fits(TileChoice choice) const;
  /// It has fewer parts than the choice if k or the workspace has no room for them.
  [[nodiscard]] Split split(TileChoice choice) const;

 private:
  struct Estimate {
    TileChoice choice;
    double time;
  };

  [[nodiscard]] Tile const& tile(int index) const;
  /// Whether the cost model weighs the tile. It must fit, and a thin one be no longer than C.
  [[nodiscard]] bool is_candidate(int index) const;
  [[nodiscard]] Estimate whole(int index) const;
  /// The fastest of `best` and the splits of this tile.
  [[nodiscard]] Estimate in_parts(int index, Estimate best) const;
  [[nodiscard]] Estimate fastest() const;
  [[nodiscard]] TileChoice choose() const;

  Sizes sizes_;
  std::span<Tile const> tiles_;
  int multiprocessors_;
  int max_scratch_;
};

struct BlockChoice {
  int rows;
  int columns;
  int depth;
};

/// The choices on the host.
class BlockChooser {
 public:
  BlockChooser(Sizes sizes, int threads) : sizes_(sizes), threads_(threads) {}

  [[nodiscard]] BlockChoice usual() const;
  [[nodiscard]] std::vector<Parameter> parameters() const;
  /// Throws Error if a parameter is missing or out of range.
  [[nodiscard]] BlockChoice read(Parameters const& parameters) const;
  [[nodiscard]] bool fits(BlockChoice choice) const;

 private:
  [[nodiscard]] int row_unit() const;

  Sizes sizes_;
  int threads_;
};

/// `usual`, with the values of those parameters that `given` has too. Throws Error for any other.
std::vector<Parameter> with_values(std::vector<Parameter> usual,
                                   std::vector<Parameter> const& given);

/// Tells tunings apart, such as "gemm/float/column-major/NT/1024x768x40". The sizes are rounded up
/// to three significant bits.
std::string label_of(GemmShape const& shape, int element_bytes, bool aligned);

}  // namespace berth::detail::gemm
