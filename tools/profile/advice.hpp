#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <berth/tools/profile/profile.hpp>

namespace berth::detail::profile {

struct Finding {
  std::string_view kind;  ///< A fixed word, for programs.
  Row const* row;
  std::string text;
};

/// What the numbers support, for the rows with the most time first.
std::vector<Finding> advise(Profile const& profile);

/// All rows, those with the most time first.
std::vector<Row const*> longest_first(Profile const& profile);

}  // namespace berth::detail::profile
