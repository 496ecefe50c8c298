#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

#include <berth/tools/cache/contents.hpp>

namespace berth::detail {

void merge_entries(CacheContents& contents, std::vector<FiledEntry> more) {
  std::vector<FiledEntry> all = std::exchange(contents.entries, {});
  std::ranges::move(more, std::back_inserter(all));

  std::map<CacheKey, std::size_t> winners;
  for (std::size_t i = 0; i < all.size(); ++i) {
    std::size_t& winner = winners.try_emplace(all[i].entry.key, i).first->second;
    if (all[i].entry.made >= all[winner].entry.made) winner = i;
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (winners.at(all[i].entry.key) == i) contents.entries.push_back(std::move(all[i]));
  }
}

}  // namespace berth::detail
