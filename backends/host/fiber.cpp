#include <berth/backends/host/fiber.hpp>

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

}  // namespace

void Fiber::start(FunctionRef<void()> function) {
  function_.emplace(function);
  error_ = nullptr;
  check_team_call(getcontext(&context_) == 0, "getcontext");
  context_.uc_stack.ss_sp = stack_.bottom;
  context_.uc_stack.ss_size = FiberStack::bytes;
  context_.uc_link = &caller_;
  makecontext(&context_, &Fiber::enter, 0);
}

void Fiber::resume() {
  resumed = this;
  void* saved = nullptr;
  announce_switch(&saved, stack_.bottom, FiberStack::bytes);
  int const result = swapcontext(&caller_, &context_);
  confirm_switch(saved, nullptr, nullptr);
  check_team_call(result == 0, "swapcontext");
  stack_.check_overflow();
}

void Fiber::suspend() {
  void* saved = nullptr;
  announce_switch(&saved, caller_stack_, caller_stack_bytes_);
  int const result = swapcontext(&context_, &caller_);
  confirm_switch(saved, &caller_stack_, &caller_stack_bytes_);
  check_team_call(result == 0, "swapcontext");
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
