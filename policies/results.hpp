// Where the result of a reduction or a scan goes.
#pragma once

#include <concepts>
#include <cstddef>
#include <ranges>
#include <type_traits>

#include <berth/core/error.hpp>
#include <berth/core/support/portability.hpp>

namespace berth {

/// What a reduction or a scan can combine. It travels between threads as bytes, so it owns nothing.
template <class T>
concept ReductionValue =
    std::is_object_v<T> && std::default_initializable<T> && std::is_copy_constructible_v<T> &&
    std::is_copy_assignable_v<T> && std::is_trivially_destructible_v<T>;

/// An operator with the place of its result, as in Kokkos. It may have a `final(value)` too.
template <class R>
concept Reducer = ReductionValue<typename R::value_type> &&
                  requires(R const& reducer, typename R::value_type& value) {
                    reducer.init(value);
                    reducer.join(value, static_cast<typename R::value_type const&>(value));
                    { reducer.reference() } -> std::same_as<typename R::value_type&>;
                  };

namespace detail {

template <class T>
concept HasElements = std::is_pointer_v<decltype(std::declval<T&>().data())> &&
                      requires(T& elements) { elements.size(); };

/// Something that leads to a result, rather than being one: a Buffer, a span, a vector, a View.
template <class T>
concept Holder = HasElements<T> && (!ReductionValue<std::remove_const_t<T>> ||
                                    std::ranges::borrowed_range<std::remove_const_t<T>>);

/// The address of the one value that a result is, or leads to.
BERTH_DETAIL_UNCHECKED
template <class Result>
BERTH_INLINE_FUNCTION auto* address_of_value(Result& result) {
  if constexpr (Holder<Result>) {
#if !BERTH_ON_DEVICE
    if (result.size() != 1) {
      fail("a result must have 1 element, but has ", result.size(),
           "; pass a pointer to the one that is meant");
    }
#endif
    return result.data();
  } else if constexpr (std::is_pointer_v<Result>) {
#if !BERTH_ON_DEVICE
    if (result == nullptr) fail("the result is a null pointer");
#endif
    return result;
  } else {
    return __builtin_addressof(result);
  }
}

template <class Result>
using ValueOf = std::remove_pointer_t<decltype(address_of_value(std::declval<Result&>()))>;

/// Whether writing to the result reaches the caller. `Result` is deduced for a `Result&&`.
template <class Result>
concept Writable = ReductionValue<ValueOf<Result>> && (std::is_lvalue_reference_v<Result> ||
                                                       std::is_pointer_v<Result> || Holder<Result>);

/// The place of a reducer's result.
template <class T>
class ResultOf {
 public:
  using value_type = T;

  /// From a variable, a pointer, or a Buffer or span of one element. The first constraint rules out
  /// a copy, for which the second would depend on itself.
  template <class Result>
    requires(!std::is_base_of_v<ResultOf, std::remove_cvref_t<Result>>) && Writable<Result> &&
            std::same_as<ValueOf<Result>, T>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): see above
  BERTH_FUNCTION explicit ResultOf(Result&& result) : result_(address_of_value(result)) {}

  [[nodiscard]] BERTH_FUNCTION T& reference() const { return *result_; }

 private:
  T* result_;
};

}  // namespace detail
}  // namespace berth
