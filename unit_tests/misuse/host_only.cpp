// Host-only code in every place where Berth calls users' code. The macro SPACE is where it is
// launched. A GPU must reject each type that is called HostOnly..., and the host must take them all
// without a warning. Those called Nested... are used from inside a functor, if NESTED is defined.

#include <array>
#include <span>
#include <sstream>

#include <berth/berth.hpp>
#include <berth/bvh.hpp>
#include <berth/spread.hpp>

#ifndef SPACE
#define SPACE Serial
#endif

// NOLINTBEGIN(misc-use-internal-linkage,readability-convert-member-functions-to-static)

using Space = berth::SPACE;
using berth::TeamMember;

#if !defined(NESTED)

struct HostOnlyLoop {
  void operator()(int /*i*/) const {}
};
struct HostOnlyBox {
  void operator()(std::int64_t /*i*/, std::int64_t /*j*/) const {}
};
struct HostOnlyTeam {
  void operator()(TeamMember const& /*member*/) const {}
};
struct HostOnlyReduction {
  void operator()(int /*i*/, int& /*sum*/) const {}
};
struct HostOnlyTeamReduction {
  void operator()(TeamMember const& /*member*/, int& /*sum*/) const {}
};
struct HostOnlyArrayReduction {
  void operator()(int /*i*/, int* /*sums*/) const {}
};
struct HostOnlyScan {
  void operator()(int /*i*/, int& /*sum*/, bool /*final*/) const {}
};
struct HostOnlyScatter {
  void operator()(int /*i*/, berth::Scatter<int> const& /*target*/) const {}
};
struct HostOnlyCallback {
  void operator()(int /*query*/, int /*point*/) const {}
};
struct HostOnlyWindow {
  [[nodiscard]] int width() const { return 2; }
  float operator()(float /*distance*/) const { return 1; }
};

template <class T>
struct Sound {
  BERTH_FUNCTION void operator()(int /*i*/, T& /*value*/) const {}
};

struct HostOnlyInit : Sound<int> {
  void init(int& /*value*/) const {}
};
struct HostOnlyJoin : Sound<int> {
  void join(int& /*into*/, int const& /*from*/) const {}
};
struct HostOnlyFinal : Sound<int> {
  void final(int& /*value*/) const {}
};
struct HostOnlyReducer : berth::Max<int> {
  using Max::Max;
  void join(int& /*into*/, int const& /*from*/) const {}
};
struct HostOnlyAddition {
  int sum;
  HostOnlyAddition& operator+=(HostOnlyAddition const& /*other*/) { return *this; }
};
struct HostOnlyAdditionInSum {
  int sum;
  HostOnlyAdditionInSum& operator+=(HostOnlyAdditionInSum const& /*other*/) { return *this; }
};
struct HostOnlyConstructor {
  int sum = 0;
  HostOnlyConstructor() { ++sum; }
  BERTH_FUNCTION HostOnlyConstructor& operator+=(HostOnlyConstructor const& /*other*/) {
    return *this;
  }
};

void launch_all(Space const& space, berth::Bvh<Space> const& tree) {
  berth::RangePolicy const range(space, 0, 1);
  berth::TeamPolicy const teams(space, 1, 1);
  int sum = 0;
  berth::parallel_for(range, HostOnlyLoop{});
  berth::parallel_for(berth::MDRangePolicy(space, {0, 0}, {1, 1}), HostOnlyBox{});
  berth::parallel_for(teams, HostOnlyTeam{});
  berth::parallel_reduce(range, HostOnlyReduction{}, sum);
  berth::parallel_reduce(teams, HostOnlyTeamReduction{}, sum);
  berth::parallel_reduce(range, HostOnlyArrayReduction{}, std::span(&sum, 1));
  berth::parallel_scan(range, HostOnlyScan{}, sum);
  berth::parallel_scatter(range, HostOnlyScatter{}, std::span(&sum, 1));
  berth::parallel_for(range, tree.for_each_within({}, 1, HostOnlyCallback{}));
  auto plan = berth::make_spread_plan<float>(berth::SpreadPolicy(space, berth::Axis::periodic(8)),
                                             HostOnlyWindow{});
  plan.spread(std::span<float const>(), std::span<float>());

  berth::parallel_reduce(range, HostOnlyInit{}, sum);
  berth::parallel_reduce(range, HostOnlyJoin{}, sum);
  berth::parallel_reduce(range, HostOnlyFinal{}, sum);
  berth::parallel_reduce(range, Sound<int>{}, HostOnlyReducer(sum));
  HostOnlyAddition added{};
  berth::parallel_reduce(range, Sound<HostOnlyAddition>{}, added);
  HostOnlyAdditionInSum summed{};
  berth::parallel_reduce(range, Sound<HostOnlyAdditionInSum>{}, berth::Sum(summed));
  HostOnlyConstructor constructed;
  berth::parallel_reduce(range, Sound<HostOnlyConstructor>{}, constructed);
}

/// A stream keeps these lambdas from being constexpr, which nvcc would take for device code.
void launch_plain_lambdas(berth::BvhView<float> const& tree) {
  berth::parallel_for(berth::TeamPolicy<berth::Serial>(1, 1), [&](TeamMember const& member) {
    auto const print = [](auto&&... values) {
      std::ostringstream text;
      ((text << values), ...);
    };
    int sum = 0;
    berth::parallel_for(berth::TeamThreadRange(member, 1), print);
    berth::parallel_reduce(berth::ThreadVectorRange(member, 1), print, sum);
    berth::parallel_scan(berth::TeamVectorRange(member, 1), print, sum);
    berth::single(berth::PerTeam(member), print, sum);
    member.team_broadcast(print, sum, 0);
    tree.for_each_within({}, 1, print);
  });
}

#else

struct NestedLoop {
  void operator()(int /*i*/) const {}
};
struct NestedReduction {
  void operator()(int /*i*/, int& /*sum*/) const {}
};
struct NestedScan {
  void operator()(int /*i*/, int& /*sum*/, bool /*final*/) const {}
};
struct NestedSingle {
  void operator()() const {}
};
struct NestedBroadcast {
  void operator()(int& /*value*/) const {}
};
struct NestedCallback {
  void operator()(int /*point*/) const {}
};
struct NestedReducer : berth::Max<int> {
  BERTH_FUNCTION explicit NestedReducer(int& result) : Max(result) {}
  void join(int& /*into*/, int const& /*from*/) const {}
};

struct Outer {
  berth::BvhView<float> tree;

  BERTH_FUNCTION void operator()(TeamMember const& member) const {
    int sum = 0;
    berth::parallel_for(berth::TeamThreadRange(member, 1), NestedLoop{});
    berth::parallel_reduce(berth::ThreadVectorRange(member, 1), NestedReduction{}, sum);
    berth::parallel_scan(berth::TeamVectorRange(member, 1), NestedScan{}, sum);
    berth::single(berth::PerTeam(member), NestedSingle{});
    member.team_broadcast(NestedBroadcast{}, sum, 0);
    member.team_reduce(NestedReducer(sum));
    tree.for_each_within({}, 1, NestedCallback{});
  }
};

void launch_nested(Space const& space, Outer const& outer) {
  berth::parallel_for(berth::TeamPolicy(space, 1, 1), outer);
}

#endif

// NOLINTEND(misc-use-internal-linkage,readability-convert-member-functions-to-static)
