// The exception that Berth throws.
#pragma once

#include <concepts>
#include <stdexcept>
#include <string>
#include <string_view>

#if !defined(__cpp_exceptions) && !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
#error "berth: errors are reported by exceptions; compile this file without -fno-exceptions"
#endif

namespace berth {

/// Bad input, a refused `require`, or a failed call to a GPU runtime. `what()` names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

inline std::string as_text(std::string_view text) {
  return std::string(text);
}

template <std::integral Integer>
std::string as_text(Integer number) {
  return std::to_string(+number);
}

/// Throws an Error whose message is the parts, strings and integers, in a row.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Parts const&... parts) {
  std::string message;
  ((message += as_text(parts)), ...);
  throw Error(message);
}

[[noreturn]] inline void fail_out_of_range(std::string_view subject, long long index,
                                           long long size) {
  fail(subject, " ", index, " is out of range: there are ", size, ", counted from 0");
}

}  // namespace detail
}  // namespace berth
