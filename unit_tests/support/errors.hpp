#pragma once

#include <gmock/gmock.h>

#include <berth/core/error.hpp>

namespace berth::test {

/// Matches a callable that throws an Error whose message has all the parts.
template <class... Parts>
auto FailsWith(Parts const&... parts) {
  return ::testing::ThrowsMessage<Error>(::testing::AllOf(::testing::HasSubstr(parts)...));
}

}  // namespace berth::test

/// Expects `expression`, in parentheses if it has commas, to throw an Error with these parts.
#define EXPECT_FAILS(expression, ...) \
  EXPECT_THAT([&] { static_cast<void>(expression); }, ::berth::test::FailsWith(__VA_ARGS__))
