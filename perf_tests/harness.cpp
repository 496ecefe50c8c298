#include "harness.hpp"

#include <algorithm>
#include <exception>
#include <numeric>
#include <random>

namespace berth::bench {
namespace {

void reject(Row& row, char const* status, std::string const& reason) {
  if (reason.empty()) return;
  row.status = status;
  row.reason = reason;
  row.seconds.clear();
}

template <class Step>
void attempt(Row& row, Step const& step) {
  try {
    if (row.reason.empty()) step();
  } catch (std::exception const& error) {
    reject(row, "failed", error.what());
  }
}

}  // namespace

bool Harness::wants(std::string const& name) const {
  return name.find(options_.filter) != std::string::npos;
}

Row& Harness::compare(std::string const& name, std::vector<Contender> const& contenders,
                      double bytes_moved) {
  std::size_t const first = rows_.size();
  std::vector<Contender const*> entered;
  for (Contender const& contender : contenders) {
    if (!options_.variants && contender.name.starts_with("berth/")) continue;
    entered.push_back(&contender);
    Row& row = rows_.emplace_back(
        Row{.name = name, .implementation = contender.name, .bytes_moved = bytes_moved});
    reject(row, "unsupported", contender.unsupported);
    attempt(row, [&] { reject(row, "invalid", contender.check()); });
    attempt(row, contender.run);  // The warm-up.
  }

  // A new order each round, so that no contender always finds the caches as one other left them.
  std::vector<std::size_t> order(entered.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(1);
  for (int round = 0; round < options_.repeats; ++round) {
    std::ranges::shuffle(order, random);
    for (std::size_t const i : order) {
      Row& row = rows_[first + i];
      attempt(row, [&] { row.seconds.push_back(entered[i]->run()); });
    }
  }
  return rows_.at(first);
}

}  // namespace berth::bench
