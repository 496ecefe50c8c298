// `berth devices`.
#pragma once

#include <vector>

#include <berth/core/device/facts.hpp>

namespace berth::apps {

/// The GPUs of this machine that this build can use.
std::vector<DeviceFacts> present_gpus();

/// Prints the present and the known devices, and returns the exit status.
int list_devices(bool verify, bool json);

}  // namespace berth::apps
