// Permanent copies of names, so that plans and device facts stay plain structs.
#pragma once

#include <cstddef>
#include <string_view>

namespace berth::detail {

/// A copy of `text` that lasts until the program ends. Equal texts share one copy. It is for names
/// of which there are few, such as those of devices. A zero byte follows the copy.
std::string_view intern(std::string_view text);

/// What the copies of labels may take in all. Plans refer to them, so none can ever be freed.
inline constexpr std::size_t max_interned_label_bytes = std::size_t{8} << 20;
inline constexpr std::string_view label_not_kept = "(too many labels)";

/// The same for a label, which a program may make up at every step. Once there is no room for a new
/// one, it returns `label_not_kept`.
std::string_view intern_label(std::string_view label);

}  // namespace berth::detail
