#pragma once

#include <cstdint>
#include <string_view>

#include <berth/core/request.hpp>
#include <berth/policies/properties/scope.hpp>

namespace berth {

/// The bytes that a scatter or a histogram may borrow, for private copies and the like.
class MemoryCap : public detail::ForScattering {
 public:
  using category = MemoryCap;
  static constexpr std::string_view name = "MemoryCap";

  /// 256 MiB, as without this property.
  constexpr MemoryCap() = default;

  /// Throws Error if `bytes` is negative.
  constexpr explicit MemoryCap(Integer auto bytes)
      : bytes_(detail::checked<std::int64_t>(name, bytes, 0)) {}

  [[nodiscard]] constexpr std::int64_t value() const { return bytes_; }

  constexpr void apply(LaunchRequest& request) const { request.memory_cap = bytes_; }

 private:
  std::int64_t bytes_ = std::int64_t{256} << 20;
};

}  // namespace berth
