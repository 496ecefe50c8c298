// The output of `berth-neighbors`.
#pragma once

#include <cstddef>
#include <string>

#include "neighbors/search.hpp"

namespace berth::apps {

struct Input {
  std::string name;
  std::size_t points = 0;
};

void print_text(Input const& input, SearchOptions const& options, SearchReport const& report);
void print_json(Input const& input, SearchOptions const& options, SearchReport const& report);

}  // namespace berth::apps
