#include <cerrno>
#include <system_error>

#include <sys/mman.h>
#include <unistd.h>

#include <berth/backends/host/fiber.hpp>
#include <berth/core/error.hpp>

// AddressSanitizer must be told of each change of stack. The symbols are weak, so this works
// whenever the program is sanitised, even if this library is not.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** saved, void const* stack,
                                                  std::size_t bytes);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* saved, void const** stack,
                                                   std::size_t* bytes);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace berth::detail {
namespace {

thread_local Fiber* resumed = nullptr;  // makecontext cannot pass a pointer portably.

void check(bool succeeded, char const* call) {
  if (!succeeded) {
    fail("cannot run a team on the host: ", call, ": ", std::generic_category().message(errno));
  }
}

void announce_switch(void** saved, void const* stack, std::size_t bytes) {
  if (__sanitizer_start_switch_fiber != nullptr) {
    __sanitizer_start_switch_fiber(saved, stack, bytes);
  }
}

void confirm_switch(void* saved, void const** stack, std::size_t* bytes) {
  if (__sanitizer_finish_switch_fiber != nullptr) {
    __sanitizer_finish_switch_fiber(saved, stack, bytes);
  }
}

std::byte* map_stack(std::size_t guard_bytes) {
  std::size_t const bytes = guard_bytes + Fiber::stack_bytes;
  void* const mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  check(mapping != MAP_FAILED, "mmap");
  bool const guarded = mprotect(mapping, guard_bytes, PROT_NONE) == 0;
  if (!guarded) munmap(mapping, bytes);
  check(guarded, "mprotect");
  return static_cast<std::byte*>(mapping);
}

}  // namespace

Fiber::Fiber()
    : guard_bytes_(static_cast<std::size_t>(sysconf(_SC_PAGESIZE))),
      mapping_(map_stack(guard_bytes_)) {}

Fiber::~Fiber() {
  munmap(mapping_, guard_bytes_ + stack_bytes);
}

void Fiber::start(FunctionRef<void()> function) {
  function_.emplace(function);
  error_ = nullptr;
  check(getcontext(&context_) == 0, "getcontext");
  context_.uc_stack.ss_sp = mapping_ + guard_bytes_;
  context_.uc_stack.ss_size = stack_bytes;
  context_.uc_link = &caller_;
  makecontext(&context_, &Fiber::enter, 0);
}

void Fiber::resume() {
  resumed = this;
  void* saved = nullptr;
  announce_switch(&saved, mapping_ + guard_bytes_, stack_bytes);
  int const result = swapcontext(&caller_, &context_);
  confirm_switch(saved, nullptr, nullptr);
  check(result == 0, "swapcontext");
}

void Fiber::suspend() {
  void* saved = nullptr;
  announce_switch(&saved, caller_stack_, caller_stack_bytes_);
  int const result = swapcontext(&context_, &caller_);
  confirm_switch(saved, &caller_stack_, &caller_stack_bytes_);
  check(result == 0, "swapcontext");
}

void Fiber::enter() {
  Fiber& self = *resumed;
  confirm_switch(nullptr, &self.caller_stack_, &self.caller_stack_bytes_);
  try {
    if (self.function_) (*self.function_)();
  } catch (...) {
    self.error_ = std::current_exception();
  }
  self.function_.reset();
  announce_switch(nullptr, self.caller_stack_, self.caller_stack_bytes_);
}

}  // namespace berth::detail
