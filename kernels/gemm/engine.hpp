// From a product and a choice to a launch.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include <berth/extend.hpp>
#include <berth/kernels/gemm/choice.hpp>
#include <berth/kernels/gemm/host_kernel.hpp>
#include <berth/kernels/gemm/tile_kernel.hpp>

namespace berth::detail::gemm {

template <class Space, class Real>
auto chooser_for(Space const& space, Product<Real> const& product) {
  if constexpr (Space::is_gpu) {
    return TileChooser(sizes_of(product), space.facts());
  } else {
    return BlockChooser(sizes_of(product), space.concurrency());
  }
}

/// The policy and the functor.
template <class Space, class Real>
auto launch_for(Space const& space, Product<Real> const& product, BlockChoice choice,
                Tuning const& tuning) {
  HostKernel<Real> const kernel{product, choice.rows, choice.columns, choice.depth};
  TeamPolicy<Space> teams(space, kernel.teams(), 1);
  teams.set_scratch_size(0, PerTeam(host_scratch_bytes(choice.rows, choice.depth, sizeof(Real))));
  return std::pair{prefer(teams, tuning), kernel};
}

template <class Space, class Real>
struct TileLaunch {
  Space const& space;
  Product<Real> const& product;
  TileChoice choice;
  Split split;
  Tuning const& tuning;

  template <class Index>
  auto operator()(Index /*index*/) const {
    constexpr Tile tile = tiles_of<Real>()[Index::value];
    using Kernel = TileKernel<Real, tile.rows, tile.columns, tile.depth, tile.member_rows,
                              tile.member_columns, tile.slices>;
    TeamPolicy<Space> teams(space, split.teams(), tile.members());
    teams.set_scratch_size(0, PerTeam(tile.scratch_bytes(choice.stages, sizeof(Real))));
    TileOrder const order(extend::divide_up(product.left.lines, tile.rows),
                          extend::divide_up(product.right.lines, tile.columns), choice.band);
    // Bounds that are only preferred would compile each kernel twice.
    auto const bounded = require(teams, LaunchBounds<tile.members(), tile.resident>{});
    return std::pair{
        prefer(bounded, tuning),
        extend::LoopWithWorkspace("gemm", bounded, Kernel{product, choice.stages, order, split},
                                  split.slots() * tile.rows * tile.columns * int{sizeof(Real)})};
  }

  template <std::size_t... Indices>
  [[nodiscard]] auto among(std::index_sequence<Indices...> /*indices*/) const {
    return with_constant<Indices...>(choice.tile, *this);
  }
};

/// A variant of pairs of a policy and an operation.
template <class Space, class Real>
auto launch_for(Space const& space, Product<Real> const& product, TileChoice choice,
                Tuning const& tuning) {
  Split const split = chooser_for(space, product).split(choice);
  return TileLaunch<Space, Real>{space, product, choice, split, tuning}.among(
      std::make_index_sequence<tiles_of<Real>().size()>{});
}

/// All kernels of a type hang on these two functions, so an explicit instantiation holds them all.
template <class Space, class Real>
struct Engine {
  static void run(Space const& space, Product<Real> const& product, Tuning const& tuning);
  static Tuning tune(Space const& space, GemmShape shape, std::span<Real const> a,
                     std::span<Real const> b, TuneOptions options);

 private:
  /// All that `gemm` does before it launches.
  static auto prepare(Space const& space, Product<Real> const& product,
                      Parameters const& parameters, Tuning const& tuning) {
    check_memory(space, product);
    auto const chooser = chooser_for(space, product);
    return launch_for(space, product,
                      parameters.empty() ? chooser.usual() : chooser.read(parameters), tuning);
  }

  static void check_memory(Space const& space, Product<Real> const& product) {
    static_assert(extend::CanLaunchHere<Space>,
                  "berth: to multiply on a GPU, compile this file with that GPU's compiler");
    extend::check_reachable(space, "gemm's C", product.c);
    if (product.k == 0) return;
    extend::check_reachable(space, "gemm's A or B", product.left.data);
    extend::check_reachable(space, "gemm's A or B", product.right.data);
  }
};

template <class Space, class Real>
void Engine<Space, Real>::run(Space const& space, Product<Real> const& product,
                              Tuning const& tuning) {
  if (product.changes_nothing()) return;
  Factory const factory(
      [&](Parameters const& parameters) { return prepare(space, product, parameters, tuning); });
  factory(tuning.parameters(), [&](auto const& teams, auto const& work) {
    if constexpr (Space::is_gpu) {
      extend::launch("gemm", teams, work);
    } else {
      parallel_for("gemm", teams, work);
    }
  });
}

template <class Space, class Real>
Tuning Engine<Space, Real>::tune(Space const& space, GemmShape shape, std::span<Real const> a,
                                 std::span<Real const> b, TuneOptions options) {
  check_factors(shape, a, b);
  shape.ldc = 0;
  Buffer<Real, Space> c(space, shape.m * shape.n, Uninitialized{});
  auto const product = make_product<Real>(shape, 1, a, b, 0, c.span());
  if (product.changes_nothing() || product.k == 0) return {};
  check_memory(space, product);

  auto const chooser = chooser_for(space, product);
  options.parameters = with_values(chooser.parameters(), options.parameters);
  options.constraint = [&chooser, given = options.constraint](Parameters const& parameters) {
    return chooser.fits(chooser.read(parameters)) && (!given || given(parameters));
  };
  // What is timed is all that `gemm` does, as a small product waits for the host.
  Factory const factory([&](Parameters const& parameters) {
    return prepare(space, make_product<Real>(shape, 1, a, b, 0, c.span()), parameters, {});
  });
  bool const aligned = in_packets(product.left.data, product.left.leading) &&
                       in_packets(product.right.data, product.right.leading);
  return extend::tune_operation(label_of(shape, sizeof(Real), aligned), space, factory, options);
}

}  // namespace berth::detail::gemm
