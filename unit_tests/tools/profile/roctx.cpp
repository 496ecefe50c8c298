// Stands in for ROCm's marker library, and prints each call.

#include <cinttypes>
#include <cstdio>

extern "C" {

int roctxRangePushA(char const* name) {
  return std::printf("push %s\n", name);
}

int roctxRangePop() {
  return std::puts("pop");
}

std::uint64_t roctxRangeStartA(char const* name) {
  static std::uint64_t started = 0;
  std::printf("start %" PRIu64 " %s\n", ++started, name);
  return started;
}

void roctxRangeStop(std::uint64_t range) {
  std::printf("stop %" PRIu64 "\n", range);
}
}
