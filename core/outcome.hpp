// What became of the properties and the run-time hints of a launch.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>

#include <berth/core/error.hpp>
#include <berth/core/settings.hpp>

namespace berth {

/// In order from the most to the least that can be relied on. `require` accepts only the first.
enum class Status : std::uint8_t {
  honoured,
  clamped,
  ignored,
  delegated  ///< Passed on to the library whose policy it is, which does not say what it made of
             ///< it.
};

namespace detail {

/// What a planner made of one group of settings.
struct SettingOutcome {
  Status status = Status::honoured;
  std::string_view reason{};
};

inline constexpr std::size_t max_properties = 16;

/// Room for all properties, and for a run-time hint on each group of run-time settings.
inline constexpr std::size_t max_outcomes = [] {
  std::size_t count = max_properties + 1;  // The hint `tuned` makes no setting.
  for (SettingRow const& row : setting_table) {
    if (row.run_time && row.group == row.setting) ++count;
  }
  return count;
}();

}  // namespace detail

/// What became of one property, or of one hint of a run-time rule.
struct Outcome {
  std::string_view property{};  ///< For a rule's hint its text, such as "block_size=128".
  Status status = Status::honoured;
  bool required = false;
  detail::Setting setting = detail::Setting::none;
  std::string_view reason{};
  std::string_view rule{};  ///< The text of the rule that the hint is from; empty for a property.

  friend constexpr bool operator==(Outcome const&, Outcome const&) = default;
};

/// The outcomes of one launch: those of its properties in order, and then those of rules.
class Outcomes {
 public:
  using value_type = Outcome;
  using const_iterator = Outcome const*;

  /// The room is left unset, since clearing it would be much of the cost of a launch.
  constexpr Outcomes() {
    if (std::is_constant_evaluated()) std::construct_at(&room_);
  }

  [[nodiscard]] constexpr const_iterator begin() const { return room_.outcomes; }
  [[nodiscard]] constexpr const_iterator end() const { return room_.outcomes + size_; }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }

  /// Past the end, it is an outcome without a property.
  constexpr Outcome const& operator[](std::size_t index) const {
    return index < size_ ? room_.outcomes[index] : blank;
  }

  constexpr void push_back(Outcome const& outcome) {
    if (size_ == detail::max_outcomes) detail::fail("a plan holds at most ", size_, " outcomes");
    std::construct_at(room_.outcomes + size_++, outcome);
  }

  /// For planners. It takes the place of the outcome for the same setting, if there is one.
  constexpr void assign(Outcome const& outcome) {
    std::size_t index = 0;
    while (index < size_ && room_.outcomes[index].setting != outcome.setting) ++index;
    if (index < size_) {
      room_.outcomes[index] = outcome;
    } else {
      push_back(outcome);
    }
  }

  constexpr void clear() { size_ = 0; }

  friend constexpr bool operator==(Outcomes const& a, Outcomes const& b) {
    return std::ranges::equal(a, b);
  }

 private:
  struct Room {
    Outcome outcomes[detail::max_outcomes];
  };

  static constexpr Outcome blank{};

  std::size_t size_ = 0;
  union {
    char unused_ = 0;
    Room room_;
  };
};

}  // namespace berth
