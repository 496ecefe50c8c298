// What `tune` searches, and how.
#pragma once

#include <cstdint>
#include <functional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <berth/core/properties/concepts.hpp>
#include <berth/tools/measure/timing.hpp>

namespace berth {

namespace detail {

/// Whether `Self` is a property would depend on the constructor that asks.
template <class P, class Self>
concept OtherProperty = !std::same_as<P, Self> && Property<P>;

}  // namespace detail

/// Properties of which a launch takes one, or none: `{BlockSize{64}, BlockSize{128}}`, or a range
/// such as `BlockSize::candidates()`.
class Candidates {
 public:
  Candidates() = default;

  template <class... P>
    requires(sizeof...(P) > 0 && (detail::OtherProperty<P, Candidates> && ...))
  Candidates(P const&... properties) {
    (add(properties), ...);
  }

  template <std::ranges::input_range Range>
    requires Property<std::ranges::range_value_t<Range>>
  Candidates(Range const& properties) {
    for (auto const& property : properties) add(property);
  }

  // For the tuner; the type is not public.
  struct Erased {
    std::string_view name;
    std::function<void(LaunchRequest&)> apply;
  };
  [[nodiscard]] std::vector<Erased> const& erased() const { return erased_; }

 private:
  template <Property P>
  void add(P const& property) {
    erased_.push_back({P::name, [property](LaunchRequest& request) { property.apply(request); }});
  }

  std::vector<Erased> erased_;
};

/// One of the user's own parameters. Its first value is the default.
struct Parameter {
  std::string name{};
  std::vector<std::int64_t> values{};
};

/// A value for each of the user's parameters.
class Parameters {
 public:
  using Named = std::pair<std::string, std::int64_t>;

  Parameters() = default;
  explicit Parameters(std::vector<Named> values) : values_(std::move(values)) {}

  /// Throws Error if there is none of that name.
  std::int64_t operator[](std::string_view name) const;

  [[nodiscard]] auto begin() const { return values_.begin(); }
  [[nodiscard]] auto end() const { return values_.end(); }
  [[nodiscard]] bool empty() const { return values_.empty(); }

  friend bool operator==(Parameters const&, Parameters const&) = default;

 private:
  std::vector<Named> values_;
};

struct TuneOptions {
  /// One of each list is combined. With no list, it takes the usual candidates for each setting
  /// that the policy leaves open. One empty list, `{Candidates{}}`, leaves the launch's settings
  /// alone.
  std::vector<Candidates> candidates{};
  std::vector<Parameter> parameters{};  ///< They reach the functor through a Factory.
  std::function<bool(Parameters const&)> constraint{};
  /// Restores the data before a run, untimed, and once more at the end.
  std::function<void()> reset{};
  /// Says whether the run that has just ended gave the right result.
  std::function<bool()> validate{};
  MeasureOptions measure{};
  bool exhaustive = false;  ///< Measures every candidate in full.
  bool retune = false;      ///< Searches even if the cache has an answer.
  /// If false, only the runs that are validated get a `reset`, and the others follow each other.
  bool reset_each_run = true;
  bool progress = true;  ///< Shown only if standard error is a terminal.
};

}  // namespace berth
