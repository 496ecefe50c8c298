// A function with a stack of its own, which can pause and go on later on the same thread.
#pragma once

#include <cstddef>
#include <exception>
#include <optional>

#include <ucontext.h>

#include <berth/backends/host/fiber_stacks.hpp>
#include <berth/core/support/function_ref.hpp>

namespace berth::detail {

class Fiber {
 public:
  explicit Fiber(FiberStack stack) : stack_(stack) {}
  Fiber(Fiber const&) = delete;
  Fiber& operator=(Fiber const&) = delete;
  ~Fiber() = default;

  /// Makes `function` what the next `resume` begins.
  void start(FunctionRef<void()> function);

  /// Runs the fiber until it suspends itself or ends.
  void resume();

  /// From inside the fiber: returns to the caller of `resume`.
  void suspend();

  [[nodiscard]] bool done() const { return !function_; }
  /// What the function threw, if it did.
  [[nodiscard]] std::exception_ptr const& error() const { return error_; }

 private:
  static void enter();

  FiberStack stack_;
  ucontext_t context_{};
  ucontext_t caller_{};
  void const* caller_stack_ = nullptr;
  std::size_t caller_stack_bytes_ = 0;
  std::optional<FunctionRef<void()>> function_;
  std::exception_ptr error_;
};

}  // namespace berth::detail
