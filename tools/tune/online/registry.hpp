// The Sites of the process. Safe to use from several threads.
#pragma once

#include <cstddef>
#include <memory>

#include <berth/tools/tune/online/site.hpp>

namespace berth::detail {

/// Past this many, the Site that was asked for longest ago is dropped. So labels or settings that
/// change at every step neither fill the memory nor keep other launches from learning.
inline constexpr std::size_t most_sites = 16'384;

/// A quick hash of what tells kernels apart. It is the same for all sizes.
std::size_t kernel_hash(LaunchCall const& call);

/// Finds the Site that serves `call`, or makes one.
std::shared_ptr<Site> site_for(LaunchCall const& call);

}  // namespace berth::detail
