#include <functional>
#include <limits>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include <berth/core/support/intern.hpp>

namespace berth::detail {
namespace {

class TextTable {
 public:
  explicit TextTable(std::size_t bytes) : bytes_left_(bytes) {}

  /// None if the text is new, and there is no room for it.
  std::optional<std::string_view> copy_of(std::string_view text) {
    constexpr std::size_t node_bytes = 80;
    std::scoped_lock const lock(mutex_);
    if (auto const found = texts_.find(text); found != texts_.end()) return *found;
    if (text.size() + node_bytes > bytes_left_) return std::nullopt;
    bytes_left_ -= text.size() + node_bytes;
    return *texts_.emplace(text).first;
  }

 private:
  std::mutex mutex_;
  std::set<std::string, std::less<>> texts_;
  std::size_t bytes_left_;
};

}  // namespace

// The tables are never destroyed, since static objects may hold plans.

std::string_view intern(std::string_view text) {
  static auto& names = *new TextTable(std::numeric_limits<std::size_t>::max());
  return names.copy_of(text).value_or("");
}

std::string_view intern_label(std::string_view label) {
  if (label.empty()) return {};
  static auto& labels = *new TextTable(max_interned_label_bytes);
  return labels.copy_of(label).value_or(label_not_kept);
}

}  // namespace berth::detail
