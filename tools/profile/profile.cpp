#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include <berth/core/identity.hpp>
#include <berth/core/support/hash.hpp>
#include <berth/core/support/intern.hpp>
#include <berth/tools/profile/profile.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail::profile {
namespace {

/// Its start, and a digest of it all, so that long labels stay apart.
std::string shortened(std::string_view label) {
  std::size_t kept = most_label_bytes - 24;
  auto const continues = [&] { return (static_cast<unsigned char>(label[kept]) & 0xC0U) == 0x80; };
  for (int steps = 0; steps < 3 && continues(); ++steps) --kept;
  return std::string(label.substr(0, kept)) + "...#" +
         std::to_string(std::hash<std::string_view>{}(label));
}

void tally(std::vector<HintTally>& hints, Outcome const& outcome) {
  constexpr std::size_t most_with_reasons = 32;
  for (HintTally& hint : hints) {
    if (hint.property == outcome.property && hint.status == outcome.status &&
        hint.required == outcome.required && hint.rule == outcome.rule &&
        (hint.reason == outcome.reason || hints.size() >= most_with_reasons)) {
      ++hint.calls;
      return;
    }
  }
  hints.push_back({std::string(outcome.property), outcome.status, outcome.required,
                   std::string(outcome.reason), 1, std::string(outcome.rule)});
}

}  // namespace

Nanoseconds Row::total() const {
  return on_gpu() ? std::llround(times.mean() * static_cast<double>(calls - captured)) : host;
}

void Row::add_plan(LaunchPlan const& used) {
  for (Outcome const& outcome : used.outcomes) tally(hints, outcome);
  std::int64_t const items = used.request.items;
  least_items = plan ? std::min(least_items, items) : items;
  most_items = std::max(most_items, items);

  // These texts may belong to a shared object that is gone when the profile is written.
  auto const lasting = [](std::string_view text, std::string_view before) {
    return text == before ? before : intern(text);
  };
  std::string_view const name = lasting(used.device, plan ? plan->device : "");
  std::string_view const delegation = lasting(used.delegation, plan ? plan->delegation : "");
  std::string_view const reason = lasting(used.scatter.reason, plan ? plan->scatter.reason : "");
  std::string_view const variant = lasting(used.variant, plan ? plan->variant : "");
  if (used.delegated()) ++delegations[delegation];
  LaunchPlan& kept = plan.emplace(used);
  kept.outcomes.clear();
  kept.variant = variant;
  kept.label = shown;
  kept.device = name;
  kept.delegation = delegation;
  kept.scatter.reason = reason;
}

std::size_t Profile::KeyHash::operator()(Key const& key) const {
  return mixed_hash(std::hash<std::string_view>{}(key.label),
                    reinterpret_cast<std::uintptr_t>(key.kernel.data()),
                    reinterpret_cast<std::uintptr_t>(key.parent));
}

Row& Profile::row_for(Row const* parent, std::string_view label, std::string_view kernel,
                      std::string_view space, int device) {
  std::string const shorter = label.size() > most_label_bytes ? shortened(label) : "";
  Key key{parent, shorter.empty() ? label : shorter, kernel, space, device};
  if (auto const found = index_.find(key); found != index_.end()) return *found->second;

  bool const region = space.empty();
  if (region ? regions_ < most_region_rows : rows_.size() - regions_ < most_launch_rows) {
    return add_row(key);
  }
  overflowed_ = true;
  key.label = region ? "(other regions)" : "(other labels)";
  key.kernel = {};
  if (region) key.parent = nullptr;
  auto const found = index_.find(key);
  return found != index_.end() ? *found->second : add_row(key);
}

Row& Profile::add_row(Key const& key) {
  Row& row =
      rows_.emplace_back(Row{.id = rows_.size(),
                             .parent = key.parent,
                             .label = std::string(key.label),
                             .kernel = key.kernel,
                             .shown = key.label.empty() ? "(unlabelled)" : printable(key.label),
                             .space = std::string(key.space),
                             .device = key.device});
  if (row.is_region()) ++regions_;
  index_.emplace(Key{row.parent, row.label, row.kernel, row.space, row.device}, &row);
  return row;
}

void Profile::tell_kernels_apart() {
  std::map<std::string_view, std::string_view> kernels;  // By label; empty if it has several.
  for (Row const& row : rows_) {
    if (row.kernel.empty()) continue;
    std::string_view& kernel = kernels.try_emplace(row.label, row.kernel).first->second;
    if (kernel != row.kernel) kernel = {};
  }
  for (Row& row : rows_) {
    if (row.kernel.empty() || !kernels.at(row.label).empty()) continue;
    row.shown = printable(name_with_kernel(row.label, row.kernel));
    if (row.plan) row.plan->label = row.shown;
  }
}

std::vector<Contents> Profile::contents() const {
  std::vector<Contents> all(rows_.size());
  for (std::size_t id = rows_.size(); id-- > 0;) {
    Row const& row = rows_[id];
    if (!row.is_region()) all[id] = Contents{row.outermost, row.on_gpu() ? row.total() : 0};
    if (row.parent == nullptr) continue;
    all[row.parent->id].host += all[id].host;
    all[row.parent->id].device += all[id].device;
  }
  return all;
}

}  // namespace berth::detail::profile
