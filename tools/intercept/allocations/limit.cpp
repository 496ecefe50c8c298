#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include <berth/backends/kokkos/handover.hpp>
#include <berth/tools/hints/active_rules.hpp>
#include <berth/tools/hints/text.hpp>
#include <berth/tools/intercept/allocations/limit.hpp>

namespace berth::detail {
namespace {

std::size_t limit_in_environment() {
  constexpr char const* variable = "BERTH_ALLOCATION_CACHE_MIB";
  char const* const value = std::getenv(variable);
  if (value == nullptr) return default_allocation_cache_bytes;
  if (auto const bytes = parse_allocation_cache_limit(value)) return *bytes;
  std::fprintf(stderr, "berth: %s must be a whole number from 0 to %u, but is %s; it is left out\n",
               variable, UINT32_MAX, quoted_excerpt(value).c_str());
  return default_allocation_cache_bytes;
}

}  // namespace

std::optional<std::size_t> parse_allocation_cache_limit(std::string_view mebibytes) {
  mebibytes = without_blanks(mebibytes);
  if (mebibytes.empty()) return default_allocation_cache_bytes;
  std::uint32_t count = 0;
  auto const [end, error] = std::from_chars(mebibytes.begin(), mebibytes.end(), count);
  if (error != std::errc{} || end != mebibytes.end()) return std::nullopt;
  return std::size_t{count} << 20;
}

std::size_t allocation_cache_limit() {
  static std::size_t const limit = limit_in_environment();
  return variant_for_all_launches() == kokkos::kokkos_variant ? 0 : limit;
}

}  // namespace berth::detail
