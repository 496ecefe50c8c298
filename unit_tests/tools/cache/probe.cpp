// A program that the environment sets up. It leaves its folder, and learns until its very end.

#include <cstdio>

#include <unistd.h>

#include <berth/tools/tune/cache/store.hpp>

namespace {

using berth::detail::FileAccess;

berth::detail::CacheKey key_for(char const* label) {
  return {.label = label, .version = berth::detail::tuning_version(nullptr)};
}

struct LearnsLast {
  ~LearnsLast() { berth::detail::keep_tuning({.key = key_for("destructor")}, FileAccess::later); }
} const learns_last;

}  // namespace

int main() {
  if (chdir("..") != 0) return 1;
  std::puts(berth::detail::find_tuning(key_for("main"), FileAccess::later) ? "found" : "not found");
  berth::detail::keep_tuning({.key = key_for("main")}, FileAccess::later);
}
