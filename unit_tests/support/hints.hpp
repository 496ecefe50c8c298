#pragma once

#include <optional>
#include <string_view>

#include <gmock/gmock.h>

#include <berth/berth.hpp>

namespace berth::test {

/// The rules apply while it lives.
class ScopedHints {
 public:
  explicit ScopedHints(std::string_view rules) {
    EXPECT_THAT(set_hints(rules), ::testing::IsEmpty());
  }
  ScopedHints(ScopedHints const&) = delete;
  ScopedHints& operator=(ScopedHints const&) = delete;
  ~ScopedHints() { set_hints(""); }
};

inline std::optional<Status> status_of(LaunchPlan const& plan, std::string_view hint) {
  auto const outcome = plan.outcome(hint);
  return outcome ? std::optional(outcome->status) : std::nullopt;
}

}  // namespace berth::test
