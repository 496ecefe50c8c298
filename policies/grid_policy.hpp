#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <berth/core/kernel_shape.hpp>
#include <berth/policies/policy_base.hpp>

namespace berth {
namespace detail {

/// Stands for the function of a GridPolicy that has none.
struct FixedShape {};

template <class Function>
concept ShapeFunction = std::is_invocable_r_v<KernelShape, Function const&, int>;

template <class Function>
struct KernelGrid {
  constexpr KernelGrid(KernelShape const& shape, Function function)
      : usual(shape), for_threads(std::move(function)) {}

  /// Its items are the blocks.
  [[nodiscard]] constexpr LaunchRequest request() const {
    return {.items = volume(usual.grid),
            .dynamic_shared = usual.shared_bytes,
            .own = {.block = usual.block,
                    .strides = strides,
                    .reshapes = !std::is_same_v<Function, FixedShape>}};
  }

  KernelShape usual;
  bool strides = false;
  [[no_unique_address]] Function for_threads;
};

}  // namespace detail

/// The grid, the block and the dynamic shared memory of a kernel of your own, for `launch_kernel`.
template <class Space = DefaultSpace, class Function = detail::FixedShape,
          class Properties = detail::PropertySet<>>
class GridPolicy
    : public detail::PolicyBase<Space, void, detail::KernelGrid<Function>, Properties> {
  using Domain = detail::KernelGrid<Function>;
  using Base = detail::PolicyBase<Space, void, Domain, Properties>;

 public:
  template <class OtherSpace, std::same_as<void> NoTag, class OtherProperties>
  using rebind = GridPolicy<OtherSpace, Function, OtherProperties>;

  using Base::Base;

  template <detail::WouldChange<Properties> Other>
  GridPolicy(Other const&,
             detail::misuse::this_conversion_would_lose_a_property_so_use_auto = {}) = delete;

  /// No hint changes these three. A grid without blocks launches nothing.
  template <Integer Bytes = int>
    requires std::same_as<Function, detail::FixedShape>
  constexpr GridPolicy(Space const& space, Dim3 const& grid, Dim3 const& block,
                       Bytes shared_bytes = 0)
      : Base(space, Domain({grid, block, shared_bytes}, {})) {}

  /// `shape(threads)` gives the launch for blocks of about so many threads, and Berth may call it
  /// with any number of whole warps. Without a hint, it takes `usual_threads`.
  template <Integer Threads>
    requires detail::ShapeFunction<Function>
  constexpr GridPolicy(Space const& space, std::type_identity_t<Function> const& shape,
                       Threads usual_threads)
      : Base(space,
             Domain(shape(detail::checked("the threads of a block", usual_threads, 1)), shape)) {}

  /// Declares that the kernel strides over its grid in x, so that any smaller `gridDim.x` will do.
  [[nodiscard]] constexpr GridPolicy with_grid_stride() const {
    GridPolicy striding = *this;
    striding.edit_domain().strides = true;
    return striding;
  }

  /// The launch without a hint.
  [[nodiscard]] constexpr KernelShape const& shape() const { return this->domain().usual; }
};

template <ExecutionSpace Space, Integer Bytes = int>
GridPolicy(Space const&, Dim3 const&, Dim3 const&, Bytes = 0) -> GridPolicy<Space>;

template <ExecutionSpace Space, detail::ShapeFunction Function, Integer Threads>
GridPolicy(Space const&, Function, Threads) -> GridPolicy<Space, Function>;

}  // namespace berth
