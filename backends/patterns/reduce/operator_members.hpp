// Finds the `init`, `join` and `final` of a functor or a reducer. A member of such a name counts
// only if it can change the value, so that an unrelated `bool join(int, int)` is left alone.
#pragma once

#include <type_traits>
#include <utility>

#include <berth/core/support/portability.hpp>

namespace berth::detail {

/// The result of a call that does not compile.
struct NoCall {};

// Defines a class that asks about the members called `name`. The questions stand in host-device
// functions, since only there does Clang see the members of both sides.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define BERTH_DETAIL_MEMBER(Class, name)                                                       \
  struct Class {                                                                               \
    template <class Owner, class... Arguments>                                                 \
    static BERTH_FUNCTION auto result() {                                                      \
      if constexpr (requires { std::declval<Owner&>().name(std::declval<Arguments>()...); }) { \
        return std::type_identity<decltype(std::declval<Owner&>().name(                        \
            std::declval<Arguments>()...))>{};                                                 \
      } else {                                                                                 \
        return std::type_identity<NoCall>{};                                                   \
      }                                                                                        \
    }                                                                                          \
    template <class Owner, class Pointer>                                                      \
    static BERTH_FUNCTION constexpr bool has_type() {                                          \
      return requires { static_cast<Pointer>(&Owner::name); };                                 \
    }                                                                                          \
    template <class Owner>                                                                     \
    static BERTH_FUNCTION constexpr bool is_object() {                                         \
      return requires { requires std::is_class_v<decltype(Owner::name)>; };                    \
    }                                                                                          \
    template <class Caller, class Owner, class... Arguments>                                   \
    static BERTH_INLINE_FUNCTION void call(Owner const& owner, Arguments&&... arguments) {     \
      Caller::name(owner, static_cast<Arguments&&>(arguments)...);                             \
    }                                                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

BERTH_DETAIL_MEMBER(InitMember, init);
BERTH_DETAIL_MEMBER(JoinMember, join);
BERTH_DETAIL_MEMBER(FinalMember, final);

#undef BERTH_DETAIL_MEMBER

/// How a value is passed to be changed, and to be read. `T[]` stands for a run-time array.
template <class T>
struct Passing {
  using Changeable = T&;
  using ReadOnly = T&&;  ///< A const lvalue would bind to `auto&` too.
  using Source = T;      ///< What `join` reads.
};

template <class T>
struct Passing<T[]> {
  using Changeable = T*&;
  using ReadOnly = T const*;
  using Source = T const*;
};

/// The call `owner.member([Tag{},] value[, source])`. `Tag` may be void.
template <class Member, class Owner, class Tag, class Value, class... Source>
class MemberCall {
  using Class = std::remove_const_t<Owner>;

  template <class First>
  static auto result_with() {
    if constexpr (std::is_void_v<Tag>) {
      return decltype(Member::template result<Owner, First, Source const&...>()){};
    } else {
      return decltype(Member::template result<Owner, Tag, First, Source const&...>()){};
    }
  }

  template <class First>
  using ResultWith = typename decltype(result_with<First>())::type;

  using Result = ResultWith<typename Passing<Value>::Changeable>;

 public:
  static constexpr bool compiles = !std::is_same_v<Result, NoCall>;

  static constexpr bool changes_value() {
    if constexpr (!compiles) {
      return false;
    } else if constexpr (declared_to_change<Result>() ||
                         (Member::template is_object<Class>() && std::is_void_v<Result>)) {
      return true;  // The second case is a function object, which shows no signature.
    } else {
      return std::is_same_v<ResultWith<typename Passing<Value>::ReadOnly>, NoCall>;
    }
  }

  /// Whether the operator is there, but another overload keeps it from being called.
  static constexpr bool is_ambiguous() {
    if constexpr (compiles || !std::is_class_v<Class>) {
      return false;
    } else {
      return declared_to_change<void>();
    }
  }

 private:
  template <class R, class... Parameters>
  static constexpr bool declared_exactly() {
    // NOLINTBEGIN(misc-redundant-expression): the check does not see the template arguments
    return Member::template has_type<Class, R (Class::*)(Parameters...) const>() ||
           Member::template has_type<Class, R (Class::*)(Parameters...) const&>() ||
           Member::template has_type<Class, R (*)(Parameters...)>() ||
           (!std::is_const_v<Owner> &&
            Member::template has_type<Class, R (Class::*)(Parameters...)>());
    // NOLINTEND(misc-redundant-expression)
  }

  template <class R, class... Parameters>
  static constexpr bool declared_after_tag() {
    if constexpr (std::is_void_v<Tag>) {
      return declared_exactly<R, Parameters...>();
    } else {
      return declared_exactly<R, Tag, Parameters...>() ||
             declared_exactly<R, Tag const&, Parameters...>();
    }
  }

  template <class R, class First>
  static constexpr bool declared() {
    return declared_after_tag<R, First, Source const&...>() ||
           declared_after_tag<R, First, Source...>();
  }

  /// Finds a forwarding reference, and the operator among unrelated overloads. Both would also
  /// take a value that is only to be read. The branches keep a generic member from being
  /// instantiated with more types than needed.
  template <class R>
  static constexpr bool declared_to_change() {
    if constexpr (std::is_array_v<Value>) {
      using Pointer = std::remove_extent_t<Value>*;
      return declared<R, Pointer>() || declared<R, Pointer&>() || declared<R, Pointer const&>();
    } else if constexpr (compiles && declared<R, Value>()) {
      return false;  // A generic parameter that takes a copy would match a reference too.
    } else if constexpr (declared<R, Value&>()) {
      return true;
    } else {
      return declared_after_tag<R, Value volatile&, Source const volatile&...>();
    }
  }
};

/// One operator of `Owner`. With a work tag, it may take that first or not.
template <class Member, class Owner, class Tag, class Value, class... Source>
class OperatorMember {
  using Tagged = MemberCall<Member, Owner, Tag, Value, Source...>;
  using Plain = MemberCall<Member, Owner, void, Value, Source...>;

 public:
  static constexpr bool exists = Tagged::changes_value() || Plain::changes_value();
  /// Also true of a member that only reads the value.
  static constexpr bool callable = Tagged::compiles || Plain::compiles;
  static constexpr bool ambiguous = !exists && (Tagged::is_ambiguous() || Plain::is_ambiguous());

  template <class Caller, class... Arguments>
  static BERTH_INLINE_FUNCTION void call(Owner& owner, Arguments&... arguments) {
    if constexpr (takes_tag) {
      Member::template call<Caller>(owner, Tag{}, arguments...);
    } else {
      Member::template call<Caller>(owner, arguments...);
    }
  }

 private:
  static constexpr bool takes_tag =
      !std::is_void_v<Tag> && (exists ? Tagged::changes_value() : Tagged::compiles);
};

template <class Owner, class Tag, class Value>
using InitOf = OperatorMember<InitMember, Owner, Tag, Value>;

template <class Owner, class Tag, class Value, class Source = typename Passing<Value>::Source>
using JoinOf = OperatorMember<JoinMember, Owner, Tag, Value, Source>;

template <class Owner, class Tag, class Value>
using FinalOf = OperatorMember<FinalMember, Owner, Tag, Value>;

/// False if the functor has an operator that Berth cannot call, and would take for a sum unnoticed.
template <class Functor, class Tag, class Value>
constexpr bool operators_are_callable() {
  using Const = Functor const;
  using Element = std::remove_extent_t<Value>;
  // `Source const&` is no const for a reference, so this finds a `join` that lacks its const there.
  using Unprotected = std::conditional_t<std::is_array_v<Value>, Element*, Element&>;
  constexpr bool any_join =
      JoinOf<Functor, Tag, Value>::exists || JoinOf<Functor, Tag, Value, Unprotected>::exists;
  return (InitOf<Const, Tag, Value>::exists || !InitOf<Functor, Tag, Value>::exists) &&
         (JoinOf<Const, Tag, Value>::exists || !any_join) &&
         (FinalOf<Const, Tag, Value>::exists || !FinalOf<Functor, Tag, Value>::exists) &&
         !InitOf<Const, Tag, Value>::ambiguous && !JoinOf<Const, Tag, Value>::ambiguous &&
         !FinalOf<Const, Tag, Value>::ambiguous;
}

}  // namespace berth::detail
