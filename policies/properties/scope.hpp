// Where the built-in properties apply.
#pragma once

#include <string_view>

namespace berth::detail {

struct ForGpus {
  template <class Target>
  static constexpr bool applies_to = Target::execution_space::is_gpu;
  static constexpr std::string_view scope =
      "it applies to GPUs only; the host's knob is ThreadCount";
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

}  // namespace berth::detail
