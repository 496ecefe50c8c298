// Matches the names of launches and kernels against patterns.
#pragma once

#include <string_view>

namespace berth::detail {

/// Whether `glob` matches all of `name`. '*' stands for any text, and '?' for one character of
/// UTF-8 or one other byte. Nothing else is special, so every name matches itself.
bool glob_matches(std::string_view glob, std::string_view name);

}  // namespace berth::detail
