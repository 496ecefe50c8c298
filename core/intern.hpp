// Permanent copies of names, so that plans and device facts stay plain structs.
#pragma once

#include <string_view>

namespace berth::detail {

/// A copy of `text` that lasts until the program ends. Equal texts share one copy.
std::string_view intern(std::string_view text);

}  // namespace berth::detail
