#pragma once

#include <string>

#include "harness/harness.hpp"

namespace berth::bench {

/// A harness on the space that `options` names. Its report knows the device and the versions.
Harness make_harness(std::string const& suite, Options const& options);

}  // namespace berth::bench
