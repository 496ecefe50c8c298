// The members of each caller in callers.hpp, which includes this file once for each. They are all
// the ways in which Berth calls users' code. BERTH_DETAIL_CALLER_CHECK and
// BERTH_DETAIL_CALLER_FUNCTION say what the compiler makes of a call to host-only code.

// A functor may take its index as any integer type; Kokkos's mostly take an int.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"

BERTH_DETAIL_CALLER_CHECK
template <class Result = void, class Functor, class... Arguments>
static BERTH_DETAIL_CALLER_FUNCTION Result invoke(Functor const& functor,
                                                  Arguments&&... arguments) {
  return static_cast<Result>(
      functor(static_cast<Arguments&&>(arguments)...));  // A GPU needs BERTH_FUNCTION on this.
}

#pragma GCC diagnostic pop

BERTH_DETAIL_CALLER_CHECK
template <class Owner, class... Arguments>
static BERTH_DETAIL_CALLER_FUNCTION void init(Owner const& owner, Arguments&&... arguments) {
  owner.init(static_cast<Arguments&&>(arguments)...);  // A GPU needs BERTH_FUNCTION on this.
}

BERTH_DETAIL_CALLER_CHECK
template <class Owner, class... Arguments>
static BERTH_DETAIL_CALLER_FUNCTION void join(Owner const& owner, Arguments&&... arguments) {
  owner.join(static_cast<Arguments&&>(arguments)...);  // A GPU needs BERTH_FUNCTION on this.
}

BERTH_DETAIL_CALLER_CHECK
template <class Owner, class... Arguments>
static BERTH_DETAIL_CALLER_FUNCTION void final(Owner const& owner, Arguments&&... arguments) {
  owner.final(static_cast<Arguments&&>(arguments)...);  // A GPU needs BERTH_FUNCTION on this.
}

/// The place of a reducer's result.
BERTH_DETAIL_CALLER_CHECK
template <class Reducer>
static BERTH_DETAIL_CALLER_FUNCTION typename Reducer::value_type& reference(
    Reducer const& reducer) {
  return reducer.reference();  // A GPU needs BERTH_FUNCTION on this.
}

/// `Identity` is a `reduction_identity`, Berth's or Kokkos's.
BERTH_DETAIL_CALLER_CHECK
template <class Identity, class T>
static BERTH_DETAIL_CALLER_FUNCTION void start_sum(T& value) {
  value = Identity::sum();  // A GPU needs BERTH_FUNCTION on this.
}

/// `+=` for any type, without a warning for the integers that are narrower than int.
BERTH_DETAIL_CALLER_CHECK
template <class T>
static BERTH_DETAIL_CALLER_FUNCTION void add(T& into, T const& from) {
  if constexpr (std::is_arithmetic_v<T>) {
    into = static_cast<T>(into + from);
  } else {
    into += from;  // A GPU needs BERTH_FUNCTION on this.
  }
}

/// Assigns by way of each special member that a reduction uses, so that all of them are checked.
BERTH_DETAIL_CALLER_CHECK
template <class T>
static BERTH_DETAIL_CALLER_FUNCTION void assign(T& to, T const& from) {
  if (false) {  // NOLINT(readability-simplify-boolean-expr): only for the compiler to check
    T const made{};
    T const copied(made);  // NOLINT(performance-unnecessary-copy-initialization)
    to = copied;
  }
  to = from;  // A GPU needs BERTH_FUNCTION on this type's constructors and assignment.
}

#undef BERTH_DETAIL_CALLER_CHECK
#undef BERTH_DETAIL_CALLER_FUNCTION
