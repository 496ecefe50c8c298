#include <berth/backends/recording/recording.hpp>

namespace berth {

void Recording::name_kernel(std::string_view label, std::string_view glob) const {
  if (state_->catalog == nullptr) {
    detail::fail("name_kernel needs a Recording that was made with compiled_kernels(path)");
  }
  state_->catalog->name_kernel(label, glob);
}

namespace detail {

LaunchPlan Backend<Recording>::plan(Recording const& space, Kernel const& kernel,
                                    LaunchRequest const& request) {
  auto const& state = *space.state_;
  if (state.catalog == nullptr) return plan_launch(state.device, state.kernel, request);
  auto const facts_of = [&](void const* variant) {
    return state.catalog->find_for_functor(kernel.label,
                                           static_cast<PosedType const*>(variant)->raw_name());
  };
  return plan_best_variant(
      state.device, kernel, request,
      [&](void const* variant, bool has_item_loop) {
        KernelFacts const facts = facts_of(variant);
        return complete_plan(state.device, facts, request,
                             choose_residency(state.device, facts, request), has_item_loop);
      },
      [&](void const* variant) { return facts_of(variant).registers; });
}

UserKernelInfo Backend<Recording>::look_up(Recording const& space, std::string_view label,
                                           KernelType& signature) {
  auto const& state = *space.state_;
  if (state.catalog == nullptr) return {state.kernel, &signature};
  return state.catalog->find_function(label, signature);
}

LaunchPlan Backend<Recording>::plan(Recording const& space, KernelFacts const& kernel,
                                    LaunchRequest const& request, KernelShapes const& shapes) {
  return plan_user_kernel(space.facts(), kernel, request, shapes, [&](BlockRequest const& block) {
    return choose_user_residency(space.facts(), kernel, block);
  });
}

}  // namespace detail
}  // namespace berth
