#include <algorithm>
#include <bit>
#include <cstddef>
#include <optional>
#include <string_view>

#include <berth/core/support/glob.hpp>

namespace berth::detail {
namespace {

/// Removes the first character of `text`, which is not empty, and returns it.
std::string_view take_character(std::string_view& text) {
  auto const leading_ones = [](char c) { return std::countl_one(static_cast<unsigned char>(c)); };
  auto const size = static_cast<std::size_t>(leading_ones(text.front()));
  bool const multibyte =
      size >= 2 && size <= 4 && size <= text.size() &&
      std::ranges::all_of(text.substr(1, size - 1), [&](char c) { return leading_ones(c) == 1; });
  auto const character = text.substr(0, multibyte ? size : 1);
  text.remove_prefix(character.size());
  return character;
}

}  // namespace

bool glob_matches(std::string_view glob, std::string_view name) {
  // After a mismatch, only the last '*' need take more: it can take whatever an earlier one could.
  std::optional<std::string_view> glob_after_star;
  std::string_view name_after_star;
  while (!name.empty()) {
    auto const wanted = glob.empty() ? glob : take_character(glob);
    if (wanted == "*") {
      glob_after_star = glob;
      name_after_star = name;
    } else if (auto const found = take_character(name); wanted != "?" && wanted != found) {
      if (!glob_after_star) return false;
      take_character(name_after_star);
      glob = *glob_after_star;
      name = name_after_star;
    }
  }
  return glob.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace berth::detail
