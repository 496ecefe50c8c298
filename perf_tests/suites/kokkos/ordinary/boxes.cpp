// Ordinary kernels over boxes. All but one leave the order and the tile to Kokkos.

#include <cstddef>

#include "suites/kokkos/ordinary/workload.hpp"

namespace berth::bench::ordinary {
namespace {

using Kokkos::LayoutLeft;
using Kokkos::LayoutRight;

template <unsigned rank>
using Box = Kokkos::MDRangePolicy<Instance, Kokkos::Rank<rank>>;

template <class Layout>
using Plane = Kokkos::View<double**, Layout, Kokkos::MemoryUnmanaged>;
template <class Layout>
using Volume = Kokkos::View<double***, Layout, Kokkos::MemoryUnmanaged>;

/// An input and an output of the same sides. It keeps their memory alive.
template <class In, class Out = In>
struct Fields {
  template <class... Sides>
  explicit Fields(Sides... sides)
      : out(zeros((sides * ...))),
        in(random_reals((sides * ...), 1)),
        from(in.data(), static_cast<std::size_t>(sides)...),
        to(out.data(), static_cast<std::size_t>(sides)...) {}

  Reals out, in;
  In from;
  Out to;
};

template <class In, class Out = In>
struct Scale : Fields<In, Out> {
  using Fields<In, Out>::Fields;

  KOKKOS_FUNCTION void operator()(auto... cell) const {
    this->to(cell...) = 2 * this->from(cell...);
  }
};

template <class In, class Out = In, class... Sides>
Workload scale(Sides... sides) {
  using Whole = Box<sizeof...(Sides)>;
  return loop(
      Whole(kokkos::instance(), typename Whole::point_type{}, typename Whole::point_type{sides...}),
      Scale<In, Out>(sides...));
}

template <class Field>
struct Laplacian : Fields<Field> {
  using Fields<Field>::Fields;

  KOKKOS_FUNCTION void operator()(int i, int j) const {
    auto const& u = this->from;
    this->to(i, j) = u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 4 * u(i, j);
  }

  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    auto const& u = this->from;
    this->to(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                        u(i, j, k - 1) + u(i, j, k + 1) - 6 * u(i, j, k);
  }
};

template <class Layout>
Workload plane_stencil(int side, Box<2>::tile_type const& tile = {}) {
  return loop(Box<2>(kokkos::instance(), {1, 1}, {side + 1, side + 1}, tile),
              Laplacian<Plane<Layout>>(side + 2, side + 2));
}

template <class Layout>
Workload volume_stencil(int side) {
  return loop(Box<3>(kokkos::instance(), {1, 1, 1}, {side + 1, side + 1, side + 1}),
              Laplacian<Volume<Layout>>(side + 2, side + 2, side + 2));
}

template <class Field>
struct SquareSum : Fields<Field> {
  using Fields<Field>::Fields;

  KOKKOS_FUNCTION void operator()(int i, int j, double& total) const {
    total += this->from(i, j) * this->from(i, j);
  }

  KOKKOS_FUNCTION void operator()(int i, int j, int k, double& total) const {
    total += this->from(i, j, k) * this->from(i, j, k);
  }
};

template <class Layout>
Workload plane_norm(int side) {
  return sum(Box<2>(kokkos::instance(), {0, 0}, {side, side}),
             SquareSum<Plane<Layout>>(side, side));
}

struct MatrixProduct : Fields<Plane<LayoutLeft>> {
  using Fields::Fields;

  KOKKOS_FUNCTION void operator()(int i, int j) const {
    double total = 0;
    for (int k = 0; k < from.extent_int(1); ++k) total += from(i, k) * from(k, j);
    to(i, j) = total;
  }
};

}  // namespace

std::vector<Kernel> boxes() {
  using Hypercube = Kokkos::View<double****, LayoutLeft, Kokkos::MemoryUnmanaged>;
  return {
      {"stencil/plane", [] { return plane_stencil<LayoutLeft>(3'840); }},
      {"stencil/small-plane", [] { return plane_stencil<LayoutLeft>(960); }},
      {"stencil/volume", [] { return volume_stencil<LayoutLeft>(256); }},
      {"row-major/copy", [] { return scale<Plane<LayoutRight>>(4'096, 4'096); }},
      {"row-major/plane-stencil", [] { return plane_stencil<LayoutRight>(3'840); }},
      {"row-major/volume-stencil", [] { return volume_stencil<LayoutRight>(256); }},
      {"transpose/to-rows",
       [] { return scale<Plane<LayoutLeft>, Plane<LayoutRight>>(4'096, 4'096); }},
      {"transpose/to-columns",
       [] { return scale<Plane<LayoutRight>, Plane<LayoutLeft>>(4'000, 4'000); }},
      {"transpose/volume",
       [] { return scale<Volume<LayoutLeft>, Volume<LayoutRight>>(250, 250, 250); }},
      {"thin-box/3-by-many", [] { return scale<Plane<LayoutLeft>>(3, 2'000'000); }},
      {"thin-box/many-by-3", [] { return scale<Plane<LayoutRight>>(2'000'000, 3); }},
      {"thin-box/halo", [] { return scale<Volume<LayoutLeft>>(2, 500, 500); }},
      {"other-box/own-tile", [] { return plane_stencil<LayoutLeft>(3'840, {64, 4}); }},
      {"other-box/rank-4", [] { return scale<Hypercube>(36, 36, 36, 200); }},
      {"other-box/matrix-product",
       [] {
         return loop(Box<2>(kokkos::instance(), {0, 0}, {1'000, 1'000}),
                     MatrixProduct(1'000, 1'000));
       }},
      {"box-sum/plane", [] { return plane_norm<LayoutLeft>(3'840); }},
      {"box-sum/row-major", [] { return plane_norm<LayoutRight>(3'840); }},
      {"box-sum/volume",
       [] {
         return sum(Box<3>(kokkos::instance(), {0, 0, 0}, {200, 200, 200}),
                    SquareSum<Volume<LayoutLeft>>(200, 200, 200));
       }},
  };
}

}  // namespace berth::bench::ordinary
