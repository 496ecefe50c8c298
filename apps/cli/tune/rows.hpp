// The kernels as the table and the JSON list them.
#pragma once

#include <string>
#include <vector>

#include "cli/tune/results.hpp"

namespace berth::apps::tuner {

struct KernelRow {
  KernelName name;
  KernelResult result;
  double share = 0;                           ///< Of all kernels' time, with the defaults.
  bool shares_label = false;                  ///< With another kernel.
  std::vector<detail::CacheEntry> tunings{};  ///< One for each size class, the largest first.
  std::string choice{};                       ///< Those in words.
};

/// The longest comes first.
std::vector<KernelRow> kernel_rows(Results const& results);

}  // namespace berth::apps::tuner
