// Where the built-in properties apply.
#pragma once

#include <string_view>

namespace berth::detail {

struct ForGpus {
  template <class Target>
  static constexpr bool applies_to = Target::execution_space::is_gpu;
  static constexpr std::string_view scope = "it applies to GPUs only; on the host, use ThreadCount";
};

struct ForHosts {
  template <class Target>
  static constexpr bool applies_to = !Target::execution_space::is_gpu;
  static constexpr std::string_view scope = "it applies to host spaces only";
};

struct ForSpreading {
  template <class Target>
  static constexpr bool applies_to = requires { typename Target::spreading; };
  static constexpr std::string_view scope = "it applies to a SpreadPolicy only";
};

struct ForSearching {
  template <class Target>
  static constexpr bool applies_to = requires { typename Target::searching; };
  static constexpr std::string_view scope = "it applies to a SearchPolicy only";
};

/// A policy does not know that it will scatter, so these can be required of any but a SpreadPolicy
/// or a SearchPolicy. Another launch of it then throws Error.
struct ForScattering {
  template <class Target>
  static constexpr bool applies_to = requires { typename Target::scattering; };
  template <class Target>
  static constexpr bool may_apply_to =
      !ForSpreading::applies_to<Target> && !ForSearching::applies_to<Target>;
  static constexpr std::string_view scope = "it applies to scatters and histograms only";
};

struct ForAdding : ForScattering {
  template <class Target>
  static constexpr bool applies_to =
      ForSpreading::applies_to<Target> || ForScattering::applies_to<Target>;
  static constexpr std::string_view scope = "it applies to spreading, scatters and histograms only";
};

}  // namespace berth::detail
