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

void print_clusters(Input const& input, SearchOptions const& options, ClusterOptions const& linking,
                    ClusterReport const& report, bool as_json);

/// One on each line. Throws Error if that fails.
void write_labels(std::string const& path, std::vector<int> const& labels);

}  // namespace berth::apps
