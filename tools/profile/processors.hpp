#pragma once

namespace berth::detail::profile {

/// The processors that this process can keep busy, by its affinity and its container's quota.
int usable_processors();

}  // namespace berth::detail::profile
