#pragma once

#include <berth/core/device/known_devices.hpp>

namespace berth::test {

inline constexpr DeviceFacts h200 = known_device("h200");

}  // namespace berth::test
