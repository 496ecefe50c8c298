// A policy without the types of its properties.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <berth/core/properties/prefer.hpp>
#include <berth/core/properties/resolve.hpp>

namespace berth::detail {

/// Stands in the place of a PropertySet.
struct StoredProperties {
  static constexpr bool any_required = true;  ///< For all that its type tells.

  template <class Category>
  static constexpr bool has = std::is_same_v<Category, TunerSettings>;

  template <std::same_as<TunerSettings> Category>
  [[nodiscard]] TunerSettings const& get() const {
    return tuned;
  }

  std::shared_ptr<std::vector<Hint> const> hints;  ///< It also owns the properties.
  TunerSettings tuned{};
};

template <class Target>
std::span<Hint const> hints_of(StoredProperties const& properties) {
  return *properties.hints;
}

/// Keeps a policy's space, work and properties for later launches. What holds one is compiled only
/// once, whatever the properties are.
template <ExecutionSpace Space>
class StoredPolicy {
  struct Work {
    LaunchRequest work;

    [[nodiscard]] LaunchRequest request() const { return work; }
  };

 public:
  using execution_space = Space;
  using work_tag = void;
  using property_set = StoredProperties;

  template <Policy P>
    requires std::same_as<typename P::execution_space, Space>
  explicit StoredPolicy(P const& policy)
      : space_(policy.space()), work_{policy.domain().request()} {
    struct Kept {
      typename P::property_set set;
      std::vector<Hint> hints{};
    };
    auto const kept = std::make_shared<Kept>(Kept{policy.properties()});
    for (Hint const& hint : hints_of<P>(kept->set)) kept->hints.push_back(hint);
    properties_.hints = std::shared_ptr<std::vector<Hint> const>(kept, &kept->hints);
  }

  [[nodiscard]] Space const& space() const { return space_; }

  // For the pipeline; their types are not public.
  [[nodiscard]] Work const& domain() const { return work_; }
  [[nodiscard]] StoredProperties const& properties() const { return properties_; }
  [[nodiscard]] StoredPolicy with(TunerSettings const& tuned) const {
    StoredPolicy copy = *this;
    copy.properties_.tuned = tuned;
    return copy;
  }

 private:
  Space space_;
  Work work_;
  StoredProperties properties_;
};

/// The policy, with a tuner's settings in the place of any earlier ones.
template <Policy P>
auto with_tuner_settings(P const& policy, TunerSettings const& tuned) {
  if constexpr (std::is_same_v<typename P::property_set, StoredProperties>) {
    return policy.with(tuned);
  } else {
    return prefer(policy, tuned);
  }
}

}  // namespace berth::detail
