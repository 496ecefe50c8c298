// Reductions on the host. `Threads` says who runs the pieces: see ThisThread.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

#include <berth/backends/host/arena.hpp>
#include <berth/backends/host/teams.hpp>
#include <berth/backends/launch/phases.hpp>
#include <berth/backends/patterns/for/host.hpp>
#include <berth/backends/patterns/reduce/reduction.hpp>
#include <berth/core/planner/host_planner.hpp>
#include <berth/policies/team_policy.hpp>

namespace berth::detail {

struct PartialsArena : HostArena {};
struct MemberArena : HostArena {};

/// Makes a value in unset memory, and sets it to the identity.
template <class Reduction>
auto* start_value(Reduction const& reduction, std::byte* memory) {
  auto* const value = reinterpret_cast<typename Reduction::Element*>(memory);
  std::uninitialized_value_construct_n(value, reduction.count());
  reduction.init(value);
  return value;
}

/// The partial results of one launch: one for each thread, or for each tile.
template <class Reduction>
struct Partials {
  std::byte* memory;
  std::int64_t spacing;

  auto* operator[](std::int64_t index) const {
    return reinterpret_cast<typename Reduction::Element*>(memory + index * spacing);
  }
};

/// Adds the items `[first, last)` to `partial`, in order.
template <class Domain, class Reduction, class Element>
void add_items(Domain const& domain, std::int64_t first, std::int64_t last, Reduction const& shared,
               Element* partial) {
  LoopFunctor<typename Reduction::functor_type> functor = *shared.functor;
  Reduction const reduction = with_functor(shared, functor);
  if constexpr (Reduction::is_array) {
    run_items<void>(domain, first, last, AddTo<Reduction>{reduction, partial});
  } else {
    Element value = *partial;
    run_items<void>(domain, first, last, AddTo<Reduction>{reduction, &value});
    *partial = value;
  }
}

/// The same in any order. An addition waits for the one before, and the compiler may not reorder
/// floating-point ones, so a range keeps several sums going.
template <class Domain, class Reduction, class Element>
void add_items_in_any_order(Domain const& domain, std::int64_t first, std::int64_t last,
                            Reduction const& shared, Element* partial) {
  if constexpr (Reduction::of_numbers && requires { domain.begin; }) {
    constexpr int ways = 8;
    if (last - first >= std::int64_t{4} * ways) {
      LoopFunctor<typename Reduction::functor_type> functor = *shared.functor;
      Reduction const reduction = with_functor(shared, functor);
      using Index = decltype(domain.begin);
      Element values[ways];
      std::fill_n(values, ways, reduction.identity());
      std::int64_t const whole = first + (last - first) / ways * ways;
      Index const end = advance(domain.begin, whole);
      for (Index i = advance(domain.begin, first); i < end; i = static_cast<Index>(i + ways)) {
        for (int way = 0; way < ways; ++way) {
          reduction.add(values + way, static_cast<Index>(i + static_cast<Index>(way)));
        }
      }
      for (Element const& value : values) reduction.join(partial, &value);
      first = whole;
    }
  }
  add_items(domain, first, last, shared, partial);
}

/// Adds one member of a team to `partial`. Members that take turns on one thread share a partial
/// result, so each works on a value of its own.
template <class Reduction, class Element>
void add_member(TeamMember const& member, Reduction const& reduction, Element* partial) {
  if (member.team_size() == 1) {
    reduction.add(partial, member);
  } else if constexpr (Reduction::is_array) {
    Recycled<MemberArena> const arena;
    Element* const value = start_value(
        reduction, arena->reserve(static_cast<std::int64_t>(reduction.stride() * sizeof(Element))));
    reduction.add(value, member);
    reduction.join(partial, value);
  } else {
    Element value = reduction.identity();
    reduction.add(&value, member);
    reduction.join(partial, &value);
  }
}

/// Calls `add(tile, first, last)` for each tile of a deterministic reduction.
template <class Threads, class Add>
void share_tiles(Threads const& threads, LaunchPlan const& plan, Add const& add) {
  threads.share_items(plan.partials, plan.threads, plan.chunk > 0 ? 1 : 0,
                      [&](std::int64_t from, std::int64_t to, int /*thread*/) {
                        for (auto tile = from; tile < to; ++tile) {
                          auto const first = tile * plan.tile;
                          add(tile, first, first + std::min(plan.tile, plan.request.items - first));
                        }
                      });
}

template <class Threads, class Reduction>
void fill_partials(Threads const& threads, LaunchPlan const& plan, League const& league,
                   Reduction const& reduction, Partials<Reduction> partials) {
  TeamShape const shape = league.shape(plan);
  if (plan.tile == 0) {
    threads.share_teams(shape, plan.threads, plan.chunk, [&](TeamMember const& member, int thread) {
      add_member(member, reduction, partials[thread]);
    });
    return;
  }
  // A whole team runs on one thread, so its members end in the same order on every run.
  share_tiles(threads, plan, [&](std::int64_t tile, std::int64_t first, std::int64_t last) {
    run_teams(shape, first, last, 0, [&](TeamMember const& member, int /*thread*/) {
      add_member(member, reduction, partials[tile]);
    });
  });
}

template <class Threads, class Domain, class Reduction>
void fill_partials(Threads const& threads, LaunchPlan const& plan, Domain const& domain,
                   Reduction const& reduction, Partials<Reduction> partials) {
  if (plan.tile > 0) {
    share_tiles(threads, plan, [&](std::int64_t tile, std::int64_t first, std::int64_t last) {
      add_items_in_any_order(domain, first, last, reduction, partials[tile]);
    });
  } else if (plan.threads == 1) {
    add_items(domain, 0, plan.request.items, reduction, partials[0]);
  } else {
    // As in a plain loop, all that a thread needs lies together.
    struct alignas(cache_line) Piece {
      Domain domain;
      Partials<Reduction> partials;
      LoopFunctor<typename Reduction::functor_type> functor;
      Reduction reduction;

      void operator()(std::int64_t first, std::int64_t last, int thread) const {
        add_items_in_any_order(domain, first, last, with_functor(reduction, functor),
                               partials[thread]);
      }
    };
    threads.share_items(plan.request.items, plan.threads, plan.chunk,
                        Piece{domain, partials, *reduction.functor, reduction});
  }
}

/// The results are written last, so an exception leaves them as they were.
template <class Threads, class Domain, class Reduction>
void reduce_on_host(Threads const& threads, LaunchPlan const& plan, Domain const& domain,
                    Reduction const& reduction) {
  Recycled<PartialsArena> const arena;
  Partials<Reduction> const partials{arena->reserve(plan.temporary_bytes), partial_spacing(plan)};
  for (std::int64_t i = 0; i < plan.partials; ++i) {
    start_value(reduction, partials.memory + i * partials.spacing);
  }
  threads.start(*reduction.functor, [&](auto const& started, auto const& functor) {
    fill_partials(started, plan, domain, with_functor(reduction, functor), partials);
  });
  if (plan.partials > 1 && plan.request.items > 0) {
    Merging const merging;
    for (std::int64_t i = 1; i < plan.partials; ++i) reduction.join(partials[0], partials[i]);
  }
  reduction.deliver(partials[0]);
}

}  // namespace berth::detail
