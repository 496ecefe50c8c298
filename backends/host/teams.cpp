#include <bit>
#include <cstddef>
#include <list>
#include <memory>
#include <vector>

#include <berth/backends/host/fiber.hpp>
#include <berth/backends/host/teams.hpp>

namespace berth::detail {
namespace {

/// Runs the members of one team on fibers, switching to the next at each barrier.
class FiberTeam final : public HostBarrier {
 public:
  void run(TeamShape const& shape, int league_rank, std::byte* scratch, int thread, TeamBody body) {
    slots.resize(static_cast<std::size_t>(shape.team_size));

    // When its member returns, a fiber runs the next member that has not started. So a team that
    // never reaches a barrier needs one fiber, and two context switches.
    int next_rank = 0;
    auto const members = [&] {
      while (next_rank < shape.team_size) {
        body(TeamMember(shape, {.league_rank = league_rank,
                                .team_rank = next_rank++,
                                .scratch = scratch,
                                .barrier = this}),
             thread);
      }
    };

    // After an exception, the other members still run to their end, which frees what they hold.
    std::exception_ptr error;
    auto const resume = [&](Fiber& fiber) {
      current_ = &fiber;
      fiber.resume();
      if (fiber.error() && !error) error = fiber.error();
      return !fiber.done();
    };

    std::size_t used = 0;
    while (next_rank < shape.team_size) {
      if (used == fibers_.size()) add_fibers(used == 0 ? 1 : slots.size());
      fibers_[used]->start(members);
      if (resume(*fibers_[used])) ++used;
    }
    for (bool waiting = used > 0; waiting;) {
      waiting = false;
      for (std::size_t i = 0; i < used; ++i) {
        if (!fibers_[i]->done() && resume(*fibers_[i])) waiting = true;
      }
    }
    if (error) std::rethrow_exception(error);
  }

  void wait() override { current_->suspend(); }

 private:
  /// Makes at least `total` fibers exist. Rounding up keeps the calls of mmap few.
  void add_fibers(std::size_t total) {
    std::size_t const count = std::bit_ceil(total) - fibers_.size();
    FiberStacks const& stacks = stacks_.emplace_back(count);
    for (std::size_t i = 0; i < count; ++i) fibers_.push_back(std::make_unique<Fiber>(stacks[i]));
  }

  std::list<FiberStacks> stacks_;
  std::vector<std::unique_ptr<Fiber>> fibers_;
  Fiber* current_ = nullptr;
};

}  // namespace

void run_teams(TeamShape const& shape, std::int64_t first, std::int64_t last, int thread,
               TeamBody body) {
  Recycled<HostScratch> const memory;
  Recycled<FiberTeam> const fibers;
  std::byte* const scratch = memory->reserve_for(shape);
  for (auto team = static_cast<int>(first); team < last; ++team) {
    if (shape.team_size == 1) {
      body(TeamMember(shape, {.league_rank = team, .scratch = scratch}), thread);
    } else {
      fibers->run(shape, team, scratch, thread, body);
    }
  }
}

}  // namespace berth::detail
