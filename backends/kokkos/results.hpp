// Turns the results of Kokkos's reductions and scans into Berth's.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include <Kokkos_Core.hpp>

#include <berth/backends/patterns/reduce/make_reduction.hpp>
#include <berth/core/properties/resolve.hpp>
#include <berth/policies/reducers.hpp>

namespace berth::detail::kokkos {

template <class T>
concept IsView = static_cast<bool>(Kokkos::is_view<std::remove_cvref_t<T>>::value);

template <class T>
concept IsReducer = static_cast<bool>(Kokkos::is_reducer<std::remove_cvref_t<T>>::value);

/// A reducer of Kokkos, whose `reference` may refuse to name device memory on the host.
template <class Caller, class Original>
struct Lent {
  using value_type = typename Original::value_type;

  Original original;
  value_type* result;

  BERTH_INLINE_FUNCTION void init(value_type& value) const { Caller::init(original, value); }

  BERTH_INLINE_FUNCTION void join(value_type& into, value_type const& from) const {
    Caller::join(original, into, from);
  }

  BERTH_INLINE_FUNCTION void final(value_type& value) const {
    Calling<Caller, void>::template final<value_type>(original, value);
  }

  [[nodiscard]] BERTH_INLINE_FUNCTION value_type& reference() const { return *result; }
};

/// Kokkos leaves open which of equal values wins, so a hint could change it. Here the lowest
/// location does, as with Berth's own reducers.
template <class Caller, class Original, bool Least, bool Greatest>
struct LentWithLocation : Lent<Caller, Original> {
  using value_type = typename Original::value_type;
  using breaks_ties = void;

  static BERTH_INLINE_FUNCTION void join(value_type& into, value_type const& from) {
    if constexpr (Least && Greatest) {
      take_if(from.min_val < into.min_val, into.min_val, into.min_loc, from.min_val, from.min_loc);
      take_if(into.max_val < from.max_val, into.max_val, into.max_loc, from.max_val, from.max_loc);
    } else {
      take_if(Least ? from.val < into.val : into.val < from.val, into.val, into.loc, from.val,
              from.loc);
    }
  }
};

template <class Caller, class Original>
struct Lender {
  using type = Lent<Caller, Original>;
};

template <class Caller, class T, Integer Index, class Space>
struct Lender<Caller, Kokkos::MinLoc<T, Index, Space>> {
  using type = LentWithLocation<Caller, Kokkos::MinLoc<T, Index, Space>, true, false>;
};

template <class Caller, class T, Integer Index, class Space>
struct Lender<Caller, Kokkos::MaxLoc<T, Index, Space>> {
  using type = LentWithLocation<Caller, Kokkos::MaxLoc<T, Index, Space>, false, true>;
};

template <class Caller, class T, Integer Index, class Space>
struct Lender<Caller, Kokkos::MinMaxLoc<T, Index, Space>> {
  using type = LentWithLocation<Caller, Kokkos::MinMaxLoc<T, Index, Space>, true, true>;
};

template <class Caller, class Result>
concept HasTieRule = IsReducer<Result> && requires {
  typename Lender<Caller, std::remove_cvref_t<Result>>::type::breaks_ties;
};

/// One of several results, for which Kokkos starts from its own `reduction_identity`.
template <class Caller, class T>
struct KokkosSum : Sum<T> {
  using Sum<T>::Sum;

  static BERTH_INLINE_FUNCTION void init(T& value) {
    Caller::template start_sum<Kokkos::reduction_identity<T>>(value);
  }

  static BERTH_INLINE_FUNCTION void join(T& into, T const& from) { Caller::add(into, from); }
};

/// Whether a reducer has all that Berth needs. Kokkos makes up an `init` or a `join` that is
/// missing.
template <class Result, class Plain = std::remove_cvref_t<Result>>
concept CompleteReducer =
    ReductionValue<typename Plain::value_type> &&
    InitOf<Plain const, void, typename Plain::value_type>::exists &&
    JoinOf<Plain const, void, typename Plain::value_type>::exists &&
    std::same_as<decltype(std::declval<Plain const&>().view().data()), typename Plain::value_type*>;

/// The elements of a View that a launch writes. As in Kokkos, one value goes to the first, and a
/// View without memory takes nothing.
template <bool of_array, class View, class Functor>
auto elements_of(std::string_view label, View const& view,
                 [[maybe_unused]] Functor const& functor) {
  std::size_t size = 1;
  if constexpr (of_array) {
    if (!view.span_is_contiguous()) {
      fail_in_launch(label, Error("a View that takes an array must be contiguous"));
    }
    if constexpr (View::rank > 0) size = view.size();
    if constexpr (requires { functor.value_count; }) {
      if (size == 0) size = static_cast<std::size_t>(functor.value_count);
    }
  }
  bool const empty = View::rank > 0 && view.size() == 0;
  return std::span<typename View::value_type>(empty ? nullptr : view.data(), size);
}

/// A result of a launch of `P` in the form that Berth takes.
template <Policy P, class Caller, bool Alone, class Functor, class Result>
decltype(auto) own_result([[maybe_unused]] std::string_view label,
                          [[maybe_unused]] Functor const& functor, Result&& result) {
  using Plain = std::remove_cvref_t<Result>;
  if constexpr (IsReducer<Plain>) {
    return typename Lender<Caller, Plain>::type{Lent<Caller, Plain>{result, result.view().data()}};
  } else if constexpr (IsView<Plain>) {
    constexpr bool of_array = [] {
      using Elements = std::span<typename Plain::value_type>;
      if constexpr (Alone) return means_array<P, Functor, Elements>();
      return false;
    }();
    return own_result<P, Caller, Alone>(label, functor,
                                        elements_of<of_array>(label, result, functor));
  } else if constexpr (!Alone && requires {
                         requires !Reducer<Plain> && std::is_class_v<ValueOf<Result>>;
                         Kokkos::reduction_identity<ValueOf<Result>>::sum();
                       }) {
    return KokkosSum<Caller, ValueOf<Result>>(result);
  } else {
    // NOLINTNEXTLINE(readability-redundant-casting): a reference only to an lvalue
    return static_cast<Result>(result);
  }
}

/// Whether Kokkos would wait for the instance before it returned this result.
template <class Result>
bool waits_for([[maybe_unused]] Result const& result) {
  if constexpr (requires { result.references_scalar(); }) {
    return result.references_scalar();
  } else {
    return !IsView<Result>;
  }
}

/// The memory that a result lies in, as far as its type tells.
template <class Result>
auto* memory_of() {
  if constexpr (IsView<Result>) {
    return static_cast<typename std::remove_cvref_t<Result>::memory_space*>(nullptr);
  } else if constexpr (IsReducer<Result>) {
    return memory_of<decltype(std::declval<Result>().view())>();
  } else {
    return static_cast<Kokkos::HostSpace*>(nullptr);
  }
}

template <class Space, class Result>
concept Reaches = static_cast<bool>(
    Kokkos::SpaceAccessibility<Space,
                               std::remove_pointer_t<decltype(memory_of<Result>())>>::accessible);

}  // namespace berth::detail::kokkos
