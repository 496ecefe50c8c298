// What berth-bench prints if a signal ends it.
#pragma once

#include <string>

namespace berth::bench {

/// From now on SIGINT, SIGTERM and SIGHUP write this text to standard output, and then end the
/// process as they would have. It replaces an earlier text. A signal that is ignored stays so.
void print_if_interrupted(std::string text);

}  // namespace berth::bench
