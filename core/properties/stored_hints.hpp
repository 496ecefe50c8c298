#pragma once

#include <memory>
#include <span>
#include <vector>

#include <berth/core/properties/resolve.hpp>

namespace berth::detail {

/// A policy's properties without their types, for work that is planned later. So what keeps them
/// is compiled once, whatever the properties are.
class StoredHints {
 public:
  template <Policy P>
  explicit StoredHints(P const& policy) {
    auto const set = std::make_shared<typename P::property_set const>(policy.properties());
    for (Hint const& hint : hints_of<P>(*set)) hints_.push_back(hint);
    properties_ = set;
  }

  [[nodiscard]] std::span<Hint const> hints() const { return hints_; }

 private:
  std::shared_ptr<void const> properties_;
  std::vector<Hint> hints_;
};

}  // namespace berth::detail
