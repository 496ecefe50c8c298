// For the cases of a series that differ in the host's threads.
#pragma once

#include <cstdint>
#include <string>

#include "harness/harness.hpp"

namespace berth::bench {

/// GCC's OpenMP starts threads anew when a team's size changes, so a case has only one size.
void use_threads(detail::Place const& place, int threads);

/// The case `SERIES/threads=THREADS`.
Case case_on_threads(std::string const& series, int threads);

/// The row that shows how far the machine itself scales, with so many thousand rounds of work.
Contender machine_contender(int threads, std::int64_t thousands);

}  // namespace berth::bench
