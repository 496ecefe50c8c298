// Numbers and names as text, in the same way under every locale.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include <berth/tools/profile/profile.hpp>

namespace berth::detail::profile {

/// The parts in a row.
std::string joined(std::initializer_list<std::string_view> parts);

std::string with_decimals(double number, int decimals);
/// Such as "12.3 ms".
std::string time_text(Nanoseconds time);
/// Such as "12%".
std::string percent_text(std::int64_t part, std::int64_t whole);
/// Such as "1 call" or "3 calls".
std::string counted(std::int64_t count, std::string_view noun);

/// Such as "Cuda 0" or "OpenMP".
std::string space_text(Row const& row);
/// The row's label in quotes, with that of its region.
std::string subject_text(Row const& row);
/// As `explain` prints it.
std::string plan_text(LaunchPlan const& plan);

}  // namespace berth::detail::profile
