// Part of <berth/extend.hpp>: a loop whose teams share temporary memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <berth/backends/gpu/team_workspace.hpp>
#include <berth/tools/berth.hpp>

namespace berth::extend {

/// Has `memory()`, `arrives_last(member, counter, teams)` and `release(member, teams)`.
using detail::TeamWorkspace;

/// The operation of `parallel_for(teams, functor)` on a GPU or on Recording, for a functor that has
/// a TeamWorkspace named `workspace`. Each run borrows `bytes` for that, as a reduction borrows its
/// temporary memory, or nothing if they are 0.
template <Policy Teams, class Functor>
  requires(Teams::execution_space::is_gpu)
class LoopWithWorkspace {
  using Space = typename Teams::execution_space;
  using Backend = detail::Backend<Space>;

 public:
  using kernel_type = Functor;
  static constexpr detail::OperationTraits traits{.one_kernel = true};

  LoopWithWorkspace(std::string_view label, Teams const& teams, Functor const& functor,
                    std::int64_t bytes)
      : space_(teams.space()),
        league_(teams.domain()),
        kernel_(Backend::template loop_kernel<Functor, Teams>(label)),
        functor_(functor),
        bytes_(detail::checked<std::int64_t>("the bytes of a workspace", bytes, 0, most_bytes)) {}

  [[nodiscard]] LaunchPlan plan(LaunchRequest const& request) const {
    LaunchPlan made = Backend::plan(space_, kernel_, request);
    made.temporary_bytes += bytes_;
    return made;
  }

  void run(LaunchPlan const& plan) const {
    detail::Combining lent;
    auto const start = [&] {
      Functor functor = functor_;
      functor.workspace = TeamWorkspace(lent);
      Backend::template run_loop<typename Teams::work_tag>(space_, kernel_, plan, league_, functor);
    };
    if (bytes_ == 0 || plan.grid_size == 0) {
      start();
    } else if constexpr (GpuExecutionSpace<Space>) {
      detail::launch_with_team_workspace(*kernel_.launcher, space_.queue(), bytes_, lent, start);
    } else {
      Buffer<std::byte, Space> memory(space_, detail::team_memory_offset + bytes_);
      lent.memory = memory.data() + detail::team_memory_offset;
      start();
    }
  }

 private:
  static constexpr std::int64_t most_bytes = std::int64_t{1} << 40;

  Space space_;
  detail::League league_;
  detail::Kernel kernel_;
  Functor functor_;
  std::int64_t bytes_;
};

}  // namespace berth::extend
