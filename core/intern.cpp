#include <functional>
#include <mutex>
#include <set>
#include <string>

#include <berth/core/intern.hpp>

namespace berth::detail {

std::string_view intern(std::string_view text) {
  struct Table {
    std::mutex mutex;
    std::set<std::string, std::less<>> texts;
  };
  static auto& table = *new Table;  // Never destroyed: static objects may hold plans.

  std::scoped_lock const lock(table.mutex);
  auto const found = table.texts.find(text);
  return found != table.texts.end() ? *found : *table.texts.emplace(text).first;
}

}  // namespace berth::detail
