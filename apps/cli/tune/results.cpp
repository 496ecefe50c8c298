#include "cli/tune/results.hpp"

#include <berth/tools/measure/statistics.hpp>
#include <berth/tools/profile/profile.hpp>

namespace berth::apps::tuner {

bool is_tuning_of(detail::CacheEntry const& entry, KernelName const& name) {
  std::string const& label = entry.key.label;
  // A profile cuts a long label short, and ends it with "...#" and a digest.
  bool const same_label = label.size() > detail::profile::most_label_bytes
                              ? label.starts_with(name.label.substr(0, name.label.rfind("...#")))
                              : label == name.label;
  return same_label && entry.key.kernel.ends_with("; " + name.kernel);
}

double seconds_in(KernelResult const& kernel, Configuration configuration) {
  auto const found = kernel.times.find(configuration);
  return found != kernel.times.end() ? detail::median_of(found->second) : 0;
}

double kernel_seconds(Results const& results) {
  double sum = 0;
  for (auto const& [name, kernel] : results.kernels) {
    sum += seconds_in(kernel, Configuration::defaults);
  }
  return sum;
}

}  // namespace berth::apps::tuner
