// Takes the place of format.cpp where there is no nlohmann-json.

#include <berth/core/error.hpp>
#include <berth/tools/tune/cache/format.hpp>

namespace berth::detail {
namespace {

[[noreturn]] void refuse_files() {
  fail("cannot be used, since this Berth was built without nlohmann-json");
}

}  // namespace

void require_cache_format() {
  refuse_files();
}

CacheContents parse_cache(std::string_view /*text*/) {
  refuse_files();
}

std::string format_entry(FiledEntry const& /*filed*/) {
  refuse_files();
}

FiledEntry parse_entry(std::string_view /*line*/) {
  refuse_files();
}

std::string format_cache(CacheContents& /*contents*/, std::size_t /*max_bytes*/) {
  refuse_files();
}

}  // namespace berth::detail
