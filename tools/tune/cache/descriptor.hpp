// An open file, and the error of a failed system call.
#pragma once

#include <cerrno>
#include <system_error>

#include <berth/core/error.hpp>

namespace berth::detail {

/// Throws an Error such as "cannot be read: Permission denied", from `errno`.
[[noreturn]] inline void fail_call(char const* what) {
  fail(what, ": ", std::generic_category().message(errno));
}

class Descriptor {
 public:
  /// Takes what `open` returned, and throws `failure` if that is no descriptor.
  Descriptor(int opened, char const* failure) : number_(opened) {
    if (opened < 0) fail_call(failure);
  }
  Descriptor(Descriptor const&) = delete;
  Descriptor& operator=(Descriptor const&) = delete;
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

}  // namespace berth::detail
