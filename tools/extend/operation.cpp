#include <berth/tools/extend/operation.hpp>

namespace berth::detail {

void adopt_settings(LaunchRequest const& whole, LaunchPlan& part) {
  LaunchRequest& request = part.request;
  bool const other_bounds = !same(Setting::max_block_size, whole, request);
  for (SettingRow const& row : setting_table) {
    std::int64_t const value = row.field.get(whole);
    if (!passed_to_parts(row) && value != unset) row.field.set(request, value);
  }
  request.learning = whole.learning;
  request.variants = whole.variants;
  if (other_bounds && makes(whole, Setting::max_block_size)) {
    report(part, Setting::max_block_size,
           {Status::ignored, "this operation's kernels take no launch bounds from the policy"});
  }
}

}  // namespace berth::detail
