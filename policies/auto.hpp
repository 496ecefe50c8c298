#pragma once

namespace berth {

struct Auto {};

/// Leaves a choice to Berth.
inline constexpr Auto AUTO{};

}  // namespace berth
