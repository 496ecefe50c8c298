// Takes the values of a scatter apart into their numbers.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <type_traits>

#include <berth/core/support/atomics.hpp>

namespace berth {
namespace detail {

inline constexpr int max_struct_members = 8;
inline constexpr std::size_t max_scatter_value_bytes = 256;

/// An empty pair of braces stands for one member, even if that is an array or a struct.
template <class T>
constexpr int direct_members() {
  if constexpr (requires { T{{}, {}, {}, {}, {}, {}, {}, {}, {}}; }) return max_struct_members + 1;
  if constexpr (requires { T{{}, {}, {}, {}, {}, {}, {}, {}}; }) return 8;
  if constexpr (requires { T{{}, {}, {}, {}, {}, {}, {}}; }) return 7;
  if constexpr (requires { T{{}, {}, {}, {}, {}, {}}; }) return 6;
  if constexpr (requires { T{{}, {}, {}, {}, {}}; }) return 5;
  if constexpr (requires { T{{}, {}, {}, {}}; }) return 4;
  if constexpr (requires { T{{}, {}, {}}; }) return 3;
  if constexpr (requires { T{{}, {}}; }) return 2;
  return 1;
}

template <class T, class Use>
BERTH_INLINE_FUNCTION auto with_members(T const& value, Use const& use) {
  constexpr int count = direct_members<T>();
  if constexpr (count == 1) {
    auto const& [a] = value;
    return use(a);
  } else if constexpr (count == 2) {
    auto const& [a, b] = value;
    return use(a, b);
  } else if constexpr (count == 3) {
    auto const& [a, b, c] = value;
    return use(a, b, c);
  } else if constexpr (count == 4) {
    auto const& [a, b, c, d] = value;
    return use(a, b, c, d);
  } else if constexpr (count == 5) {
    auto const& [a, b, c, d, e] = value;
    return use(a, b, c, d, e);
  } else if constexpr (count == 6) {
    auto const& [a, b, c, d, e, f] = value;
    return use(a, b, c, d, e, f);
  } else if constexpr (count == 7) {
    auto const& [a, b, c, d, e, f, g] = value;
    return use(a, b, c, d, e, f, g);
  } else {
    auto const& [a, b, c, d, e, f, g, h] = value;
    return use(a, b, c, d, e, f, g, h);
  }
}

/// `Numbers<T>::visit(value, f)` calls `f` with a reference to each number in the value.
template <class T>
struct Numbers {
  static constexpr bool addable = AtomicValue<T>;
  static constexpr int count = 1;
  static constexpr bool rounds = std::is_floating_point_v<T>;

  template <class Visit>
  static BERTH_INLINE_FUNCTION void visit(T const& value, Visit const& each) {
    each(value);
  }
};

/// Of a type that is laid out as `N` elements.
template <class Element, std::size_t N>
struct NumbersInRow {
  static constexpr bool addable = N > 0 && Numbers<Element>::addable;
  static constexpr int count = int{N} * Numbers<Element>::count;
  static constexpr bool rounds = Numbers<Element>::rounds;

  template <class T, class Visit>
  static BERTH_INLINE_FUNCTION void visit(T const& value, Visit const& each) {
    auto const* const elements = reinterpret_cast<Element const*>(&value);
    BERTH_DETAIL_UNROLLED
    for (std::size_t i = 0; i < N; ++i) Numbers<Element>::visit(elements[i], each);
  }
};

template <class Element, std::size_t N>
struct Numbers<Element[N]> : NumbersInRow<Element, N> {};

template <class Element, std::size_t N>
struct Numbers<std::array<Element, N>> : NumbersInRow<Element, N> {};

template <class Real>
struct Numbers<std::complex<Real>> : NumbersInRow<Real, 2> {};

template <class... Members>
struct NumbersInStruct {
  static constexpr bool addable = (Numbers<Members>::addable && ...);
  static constexpr int count = (Numbers<Members>::count + ...);
  static constexpr bool rounds = (Numbers<Members>::rounds || ...);

  template <class T, class Visit>
  static BERTH_INLINE_FUNCTION void visit(T const& value, Visit const& each) {
    with_members(value,
                 [&](Members const&... members) { (Numbers<Members>::visit(members, each), ...); });
  }
};

struct NameMembers {
  template <class... Members>
  BERTH_FUNCTION NumbersInStruct<Members...> operator()(Members const&... /*members*/) const {
    return {};
  }
};

template <class T>
concept PlainStruct =
    std::is_class_v<T> && std::is_aggregate_v<T> && !std::is_empty_v<T> &&
    !requires { sizeof(std::tuple_size<T>); } && direct_members<T>() <= max_struct_members;

template <PlainStruct T>
struct Numbers<T> : decltype(with_members(std::declval<T const&>(), NameMembers{})){};

/// Calls `each(number of *to, same number of from)`.
template <class T, class Each>
BERTH_INLINE_FUNCTION void pair_numbers(T* to, T const& from, Each const& each) {
  Numbers<T>::visit(from, [&]<class Number>(Number const& number) {
    auto const offset =
        reinterpret_cast<char const*>(&number) - reinterpret_cast<char const*>(&from);
    each(reinterpret_cast<Number*>(reinterpret_cast<char*>(to) + offset), number);
  });
}

template <class T>
BERTH_INLINE_FUNCTION void add_plainly(T* to, T const& value) {
  pair_numbers(to, value, [](auto* sum, auto number) { *sum += number; });
}

template <class T>
BERTH_INLINE_FUNCTION void add_atomically(T* to, T const& value) {
  pair_numbers(to, value, [](auto* sum, auto number) { atomic_add(sum, number); });
}

}  // namespace detail

/// What `parallel_scatter` can add: a number of 4 or 8 bytes, or up to 256 bytes of them in a
/// `std::complex`, a `std::array`, or a struct of at most 8 public members and no constructor.
/// These may be nested. They are added number by number.
template <class T>
concept ScatterValue = std::is_trivially_copyable_v<T> && !std::is_const_v<T> &&
                       sizeof(T) <= detail::max_scatter_value_bytes && detail::Numbers<T>::addable;

}  // namespace berth
