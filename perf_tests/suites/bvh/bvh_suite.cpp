// The suite `bvh`: building a tree, and searching it with its own points as the queries.

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "common/spaces.hpp"
#include "common/timing.hpp"
#include "harness/harness.hpp"
#include "suites/bvh/arborx_peer.hpp"
#include "suites/bvh/bvh_data.hpp"
#include "suites/bvh/steps.hpp"
#include "suites/kokkos/kokkos_peer.hpp"

namespace berth::bench {
namespace {

template <class Space>
class Scene {
 public:
  Scene(Harness& harness, Space const& space, apps::Distribution distribution)
      : harness_(harness), space_(space), data_(space, distribution, harness.options().points) {
#if BERTH_BENCH_ARBORX
    no_peer_ = kokkos::start(harness.place());
    if (no_peer_.empty()) peer_ = std::make_shared<arborx::Tree>(data_.points.span());
#endif
  }

  void time_build(std::string const& name) {
    // A tree is right if a search of it is.
    auto const search = [this] { parallel_for("check", data_.range(), data_.count_within(true)); };
    std::vector<Contender> contenders{
        {"berth", [this] { auto const tree = build_bvh(space_, data_.points.span()); },
         checker(&Data::check_counts, search)}};
#if BERTH_BENCH_ARBORX
    auto const peer = [this] { peer_->count_within(data_.radius, true, data_.counts.data()); };
    contenders.push_back({"arborx", [this] { arborx::Tree const tree(data_.points.span()); },
                          checker(&Data::check_counts, peer), no_peer_});
#endif
    harness_.compare(Case{.name = name, .size = data_.size(), .clock = Clock::wall}, contenders)
        .front()
        .bytes_per_point =
        static_cast<double>(data_.tree.size_bytes()) / static_cast<double>(data_.size());
  }

  void time_radius(std::string const& name, bool sorted) {
    auto contenders = berth_rows(data_.for_each_within(sorted), &Data::check_counts);
    contenders.push_back(
        berth_row("berth/count", data_.range(), data_.count_within(sorted), &Data::check_counts));
#if BERTH_BENCH_ARBORX
    contenders.push_back(peer_row(
        [=, this] { return peer_->count_within(data_.radius, sorted, data_.counts.data()); },
        &Data::check_counts));
#endif
    harness_.compare(Case{.name = name, .size = data_.size()}, contenders);
  }

  void time_nearest(std::string const& name, bool sorted) {
    auto contenders = berth_rows(data_.find_nearest(sorted), &Data::check_nearest);
#if BERTH_BENCH_ARBORX
    contenders.push_back(peer_row(
        [=, this] { return peer_->find_nearest(nearest_count, sorted, data_.counts.data()); },
        &Data::check_last_nearest));
#endif
    harness_.compare(Case{.name = name, .size = data_.size()}, contenders);
  }

 private:
  using Data = BvhData<Space>;
  using Check = std::string (Data::*)(std::function<void()> const&);

  std::function<std::string()> checker(Check check, std::function<void()> const& search) {
    return [=, this] { return (data_.*check)(search); };
  }

  Contender peer_row(std::function<double()> const& search, Check check) {
    return {"arborx", {}, checker(check, search), no_peer_, search};
  }

  template <class Policy, class Search>
  Contender berth_row(std::string const& name, Policy const& policy, Search const& search,
                      Check check) {
    std::function<void()> const launch = [=] { parallel_for("traverse", policy, search); };
    Contender row{name, launch, checker(check, launch)};
    if (peer_) {
      // ArborX's kernel can only be timed by the host, with its launch and a fence. So is Berth's.
      row.timed_run = [launch, this] {
        return apps::seconds_for([&] {
          launch();
          space_.fence();
        });
      };
    }
    if (Space::is_gpu) row.occupancy = explain("traverse", policy, search).occupancy();
    return row;
  }

  template <class Search>
  std::vector<Contender> berth_rows(Search const& search, Check check) {
    auto const range = data_.range();
    std::vector rows{berth_row("berth", range, search, check),
                     berth_row("berth/dynamic", prefer(range, Schedule{Dynamic{}}), search, check)};
    if constexpr (Space::is_gpu) {
      for (int const percent : {10, 20, 25, 33, 40, 50, 60, 75, 90}) {
        rows.push_back(berth_row("berth/occupancy=" + std::to_string(percent),
                                 prefer(range, DesiredOccupancy{percent}), search, check));
      }
      for (int const threads : {128, 1024}) {
        rows.push_back(berth_row("berth/block=" + std::to_string(threads),
                                 prefer(range, BlockSize{threads}), search, check));
      }
    }
    return rows;
  }

  Harness& harness_;
  Space space_;
  Data data_;
  std::string no_peer_;
  std::shared_ptr<arborx::Tree> peer_;
};

template <class Space>
void time_scene(Harness& harness, Space const& space, apps::Distribution distribution) {
  std::string const name = name_of(distribution);
  auto const case_name = [&](char const* search, bool sorted) {
    return search + name + (sorted ? "/sorted" : "/unsorted");
  };
  std::vector const names{"build/" + name, case_name("radius/", true), case_name("radius/", false),
                          case_name("nearest/", true), case_name("nearest/", false)};
  if (std::ranges::none_of(names, [&](auto const& each) { return harness.wants(each); })) return;

  Scene scene(harness, space, distribution);
  if (harness.wants(names.front())) scene.time_build(names.front());
  for (bool const sorted : {true, false}) {
    if (auto const each = case_name("radius/", sorted); harness.wants(each)) {
      scene.time_radius(each, sorted);
    }
    if (auto const each = case_name("nearest/", sorted); harness.wants(each)) {
      scene.time_nearest(each, sorted);
    }
  }
}

}  // namespace

void run_bvh_suite(Harness& harness) {
  apps::on_space(harness.options().space, [&](auto const& space) {
    time_scene(harness, space, apps::Distribution::uniform);
    time_scene(harness, space, apps::Distribution::clustered);
  });
  time_whole_steps(harness);
  time_awkward_clouds(harness);
}

}  // namespace berth::bench
