// The seam between the front doors and the back ends.
#pragma once

namespace berth::detail {

/// Specialised by each execution space, with
///
///     template <Purpose, class Functor> static LaunchPlan plan(label, policy);
///     static void run(label, policy, functor);
///     template <Pattern> static LaunchPlan plan_pattern(label, policy, reduction);
///     template <Pattern> static void run_pattern(label, policy, reduction);
///
/// A GPU's specialisation exists only in files that its compiler translates.
template <class Space>
struct Backend;

template <class Space>
concept CanLaunchHere = requires { sizeof(Backend<Space>); };

}  // namespace berth::detail
