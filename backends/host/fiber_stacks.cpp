#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include <sys/mman.h>
#include <unistd.h>

#include <berth/backends/host/fiber_stacks.hpp>
#include <berth/core/error.hpp>

namespace berth::detail {
namespace {

constinit std::atomic<std::size_t> guards_in_use = 0;

std::size_t page_bytes() {
  return static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

std::size_t spacing() {
  return page_bytes() + FiberStack::bytes;
}

std::byte* map_stacks(std::size_t bytes) {
  void* const mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  check_team_call(mapping != MAP_FAILED, "mmap");
  // A stack uses only its top, so huge pages would waste memory. The call fails only on a system
  // without huge pages.
  static_cast<void>(madvise(mapping, bytes, MADV_NOHUGEPAGE));
  return static_cast<std::byte*>(mapping);
}

}  // namespace

void check_team_call(bool succeeded, char const* call) {
  if (!succeeded) {
    fail("cannot run a team on the host: ", call, ": ", std::generic_category().message(errno));
  }
}

void FiberStack::check_overflow() const {
  static constexpr std::array<std::byte, 1024> untouched{};
  if (guarded || std::memcmp(bottom - untouched.size(), untouched.data(), untouched.size()) == 0) {
    return;
  }
  std::fputs("berth: a member of a team has overflowed its stack of 1 MiB\n", stderr);
  std::abort();
}

FiberStacks::FiberStacks(std::size_t count)
    : count_(count), mapping_(map_stacks(count * spacing())) {
  for (; guarded_ < count; ++guarded_) {
    if (guards_in_use++ >= most_guarded ||
        mprotect(mapping_ + guarded_ * spacing(), page_bytes(), PROT_NONE) != 0) {
      --guards_in_use;
      break;
    }
  }
}

FiberStacks::~FiberStacks() {
  munmap(mapping_, count_ * spacing());
  guards_in_use -= guarded_;
}

FiberStack FiberStacks::operator[](std::size_t index) const {
  return {mapping_ + index * spacing() + page_bytes(), index < guarded_};
}

}  // namespace berth::detail
