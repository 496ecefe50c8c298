// A simulation's whole step: build, order and search, until the results are complete.

#include "suites/bvh/steps.hpp"

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include <berth/neighbors.hpp>

#include "common/spaces.hpp"
#include "suites/bvh/arborx_peer.hpp"
#include "suites/bvh/bvh_data.hpp"
#include "suites/bvh/plain_cell_list.hpp"
#include "suites/kokkos/kokkos_peer.hpp"

namespace berth::bench {
namespace {

template <class Space>
class StepCases {
 public:
  StepCases(Harness& harness, Space const& space, apps::Distribution distribution, int size)
      : harness_(harness),
        space_(space),
        size_(size),
        radius_(usual_radius(distribution, size)),
        on_host_(
            apps::to_float(apps::generate_points(static_cast<std::size_t>(size), distribution, 1))),
        spots_(on_host_, radius_),
        points_(space, on_host_),
        counts_(space, size),
        all_(space, 0, size) {
#if BERTH_BENCH_ARBORX
    no_peer_ = kokkos::start(harness.place());
#endif
  }

  void time_within(std::string const& name) {
    SearchPolicy const policy(space_, {.radius = radius_});
    SearchIndex usual(policy);
    SearchIndex tree(prefer(policy, SearchMethod::Bvh));
    SearchIndex deterministic(prefer(policy, Deterministic{}));
    plain::CellList plain(space_, size_);
    auto const step = [this](SearchIndex<Space>& index) {
      return [this, &index] {
        index.rebuild(points_);
        count_within(index);
      };
    };
    compare(name, [this](auto const& run) { return check_counts(run); },
            {{"berth", step(usual)},
             {"berth/bvh", step(tree)},
             {"berth/deterministic", step(deterministic)},
             {"berth/callback",
              [&] {
                usual.rebuild(points_);
                parallel_for(
                    "traverse", all_,
                    usual.for_each_within(usual.own_points(), radius_, CountFound{counts_.data()}));
              }},
#if BERTH_BENCH_ARBORX
             {"arborx",
              [this] { arborx::build_and_count_within(points_.span(), radius_, counts_.data()); },
              {},
              no_peer_},
#endif
             {"cell-list",
              [&] { plain.build_and_count_within(points_.data(), radius_, counts_.span()); }}});
  }

  void time_nearest(std::string const& name) {
    SearchIndex index(SearchPolicy(space_, {.nearest = nearest_count}));
    Buffer<int, Space> indices(space_, std::int64_t{size_} * nearest_count);
    Buffer<float, Space> distances(space_, indices.size());
    std::function<void()> const step = [&] {
      index.rebuild(points_);
      parallel_for(
          "traverse", all_,
          index.find_nearest(index.own_points(), nearest_count, indices.span(), distances.span()));
    };
    compare(name, [this](auto const& run) { return spots_.nearest(result_of(run, counts_), 1); },
            {
                {"berth", step,
                 [&] { return spots_.nearest(result_of(step, indices), nearest_count); }},
#if BERTH_BENCH_ARBORX
                {"arborx",
                 [this] {
                   arborx::build_and_find_nearest(points_.span(), nearest_count, counts_.data());
                 },
                 {},
                 no_peer_},
#endif
            });
  }

  /// A tree is right if a search of it is.
  void time_rebuild(std::string const& name) {
    auto tree = build_index(SearchPolicy(space_), points_);
    auto cells = build_index(SearchPolicy(space_, {.radius = radius_}), points_);
    auto const search = [this](SearchIndex<Space> const& index) {
      return [this, &index] { return check_counts([&] { count_within(index); }); };
    };
    auto const search_new_tree = [this] {
      auto const built = build_bvh(space_, points_.span());
      parallel_for("check", all_, built.count_within({points_.span()}, radius_, counts_.span()));
    };
#if BERTH_BENCH_ARBORX
    auto const search_peer = [this] {
      arborx::build_and_count_within(points_.span(), radius_, counts_.data());
    };
#endif
    compare(
        name, {},
        {
            {"berth", [&] { tree.rebuild(points_); }, search(tree)},
            {"berth/build_bvh", [this] { auto const built = build_bvh(space_, points_.span()); },
             [&] { return check_counts(search_new_tree); }},
            {"berth/refit", [&] { tree.refit(points_); }, search(tree)},
            {"berth/cell-list", [&] { cells.rebuild(points_); }, search(cells)},
#if BERTH_BENCH_ARBORX
            {"arborx", [this] { arborx::Tree const built(points_.span()); },
             [&] { return check_counts(search_peer); }, no_peer_},
#endif
        });
  }

  /// The linking length is a share of the mean spacing. All are held against the clusters that a
  /// tree gives, which the unit tests hold against brute force.
  void time_clusters(std::string const& name, double share) {
    auto const length = static_cast<float>(share / std::cbrt(size_));
    SearchIndex index(SearchPolicy(space_, {.radius = length}));
    auto tree = build_index(SearchPolicy(space_), points_);
    find_clusters(all_, tree, length, counts_.span());
    std::vector<int> const expected = counts_.to_host();
    auto const check = [&](auto const& run) -> std::string {
      std::vector<int> const labels = result_of(run, counts_);
      int wrong = 0;
      for (std::size_t i = 0; i < labels.size(); ++i) {
        wrong += (labels[i] < 0 ? static_cast<int>(i) : labels[i]) != expected[i] ? 1 : 0;
      }
      return wrong == 0 ? "" : std::to_string(wrong) + " points are in another cluster";
    };
#if BERTH_BENCH_ARBORX
    auto const peer = [&](bool dense_boxes) {
      return
          [=, this] { arborx::find_clusters(points_.span(), length, dense_boxes, counts_.data()); };
    };
#endif
    compare(name, check,
            {
                {"berth",
                 [&] {
                   index.rebuild(points_);
                   find_clusters(all_, index, length, counts_.span());
                 }},
#if BERTH_BENCH_ARBORX
                {"arborx", peer(false), {}, no_peer_},
                {"arborx-dense-box", peer(true), {}, no_peer_},
#endif
            });
  }

 private:
  void count_within(SearchIndex<Space> const& index) {
    parallel_for("traverse", all_, index.count_within(index.own_points(), radius_, counts_.span()));
  }

  std::string check_counts(std::function<void()> const& run) {
    return spots_.counts(result_of(run, counts_));
  }

  /// Each run ends with a fence. `check(run)` serves those that have no check of their own.
  void compare(std::string const& name,
               std::function<std::string(std::function<void()> const&)> const& check,
               std::vector<Contender> contenders) {
    for (Contender& each : contenders) {
      each.run = [this, run = each.run] {
        run();
        space_.fence();
      };
      if (!each.check) each.check = [check, run = each.run] { return check(run); };
    }
    harness_.compare(Case{.name = name, .points = size_, .size = size_, .clock = Clock::wall},
                     contenders);
  }

  Harness& harness_;
  Space space_;
  int size_;
  float radius_;
  std::vector<Point<float>> on_host_;
  SpotCheck<float> spots_;
  Buffer<Point<float>, Space> points_;
  Buffer<int, Space> counts_;
  RangePolicy<Space, void, int> all_;
  std::string no_peer_;
};

template <class Space>
void time_steps(Harness& harness, Space const& space, apps::Distribution distribution, int size) {
  std::string const points = "/" + name_of(distribution) + "/" + std::to_string(size);
  using Cases = StepCases<Space>;
  std::vector<std::pair<std::string, std::function<void(Cases&, std::string const&)>>> cases{
      {"total/within", &Cases::time_within},
      {"total/k-nearest", &Cases::time_nearest},
      {"rebuild", &Cases::time_rebuild}};
  if (distribution == apps::Distribution::clustered) {
    for (char const* const share : {"0.2", "0.4"}) {
      cases.emplace_back(std::string("clusters/") + share, [=](Cases& on, std::string const& name) {
        on.time_clusters(name, std::stod(share));
      });
    }
  }
  std::erase_if(cases, [&](auto const& each) { return !harness.wants(each.first + points); });
  if (cases.empty()) return;
  Cases on(harness, space, distribution, size);
  for (auto const& [name, time] : cases) time(on, name + points);
}

}  // namespace

void time_whole_steps(Harness& harness) {
  apps::on_space(harness.options().space, [&]<class Space>(Space const& space) {
    std::vector<std::int64_t> sizes{100'000};
    if (Space::is_gpu) sizes.push_back(full_size);
    if (harness.options().points > 0) sizes = {harness.options().points};
    for (std::int64_t const size : sizes) {
      for (auto const distribution : {apps::Distribution::uniform, apps::Distribution::clustered}) {
        time_steps(harness, space, distribution, static_cast<int>(size));
      }
    }
  });
}

}  // namespace berth::bench
