// What `berth inspect` found, as a table or as JSON.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "cli/inspect/rating.hpp"

namespace berth::apps::inspector {

/// It changes when a field of the JSON goes or means something else. New fields leave it as it is.
inline constexpr int json_format = 1;

struct Report {
  std::vector<RatedKernel> kernels;
  std::vector<std::string> notes;
  std::vector<std::string> errors;  ///< One for each file that gave no kernels.

  [[nodiscard]] bool passed() const {
    return errors.empty() && std::ranges::all_of(kernels, [](RatedKernel const& each) {
             return each.failures.empty() && each.regressions.empty();
           });
  }
};

void print_text(Report const& report, Options const& options);
void print_json(Report const& report, Options const& options);

}  // namespace berth::apps::inspector
