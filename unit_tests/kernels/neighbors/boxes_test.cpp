#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <berth/neighbors.hpp>

#include "kernels/neighbors/clouds.hpp"
#include "support/hints.hpp"
#include "support/random_hints.hpp"
#include "support/spaces.hpp"

namespace berth::test {
namespace {

BERTH_SUITE_ON_SPACES(BoxTree);

using Boxes = std::vector<BoundingBox<float>>;

/// Their sizes differ by factors of up to a thousand, and some are flat.
Boxes boxes_around(Points<float> const& centres, unsigned seed) {
  Boxes boxes;
  for (auto const& [x, y, z] : centres) {
    auto const half = [&](unsigned axis) {
      auto const octave = static_cast<int>(noise(std::ssize(boxes), seed + axis) % 11);
      return octave == 10 ? 0 : std::ldexp(0.5F, -octave);
    };
    boxes.push_back(
        {{x - half(0), y - half(1), z - half(2)}, {x + half(0), y + half(1), z + half(2)}});
  }
  return boxes;
}

bool overlap(BoundingBox<float> const& a, BoundingBox<float> const& b) {
  return std::max(a.lower.x, b.lower.x) <= std::min(a.upper.x, b.upper.x) &&
         std::max(a.lower.y, b.lower.y) <= std::min(a.upper.y, b.upper.y) &&
         std::max(a.lower.z, b.lower.z) <= std::min(a.upper.z, b.upper.z);
}

struct AddNoise {
  std::uint32_t* sums;

  BERTH_FUNCTION void operator()(int query, int index) const {
    atomic_add(sums + query, noise(index));
  }
};

TYPED_TEST(BoxTree, OverlapsEqualBruteForce) {
  auto const space = this->space();
  for (unsigned seed = 0; seed < 2 * shapes; ++seed) {
    SCOPED_TRACE(seed);
    auto const shape = static_cast<Shape>(seed % shapes);
    Boxes boxes = boxes_around(
        cloud_of<float>(shape, seed < shapes ? 700 : random_size(seed, 200), seed), seed);
    Boxes const queries = boxes_around(cloud_of<float>(shape, 50, seed + 1), seed + 5);
    auto index = build_index(SearchPolicy(space), Buffer(space, boxes).span());
    if (seed % 2 == 1) {
      std::ranges::reverse(boxes);
      index.refit(Buffer(space, boxes).span());
    }

    std::vector<int> counts(queries.size());
    std::vector<std::uint32_t> sums(queries.size());
    std::vector<std::uint32_t> pair_sums(boxes.size());
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      std::uint32_t const mark = noise(static_cast<int>(i));
      for (std::size_t q = 0; q < queries.size(); ++q) {
        counts[q] += overlap(queries[q], boxes[i]) ? 1 : 0;
        sums[q] += overlap(queries[q], boxes[i]) ? mark : 0;
      }
      for (std::size_t j = 0; j < i; ++j) pair_sums[j] += overlap(boxes[j], boxes[i]) ? mark : 0;
    }

    auto const policy = prefer(RangePolicy(space, 0, 703), RandomHints{seed});
    Buffer const stored(space, queries);
    Buffer<int, TypeParam> found_counts(space, queries.size());
    Buffer<std::uint32_t, TypeParam> found_sums(space, queries.size());
    Buffer<std::uint32_t, TypeParam> found_pair_sums(space, boxes.size());
    parallel_for(policy, index.count_overlaps(stored.span(), found_counts.span()));
    parallel_for(policy, index.for_each_overlap(stored.span(), AddNoise{found_sums.data()}));
    parallel_for(policy, index.for_each_pair(AddNoise{found_pair_sums.data()}));
    EXPECT_EQ(found_counts.to_host(), counts);
    EXPECT_EQ(found_sums.to_host(), sums);
    EXPECT_EQ(found_pair_sums.to_host(), pair_sums);
  }
}

/// The primitive is the face of a box at its lower x. The arithmetic is exact, in double.
struct HitFace {
  Ray<float> const* rays;
  BoundingBox<float> const* boxes;
  int* tests;

  BERTH_FUNCTION float operator()(int query, int index) const {
    auto const [origin, direction] = rays[query];
    auto const [lower, upper] = boxes[index];
    ++tests[query];
    double const t = (double{lower.x} - double{origin.x}) / double{direction.x};
    double const y = double{origin.y} + t * double{direction.y};
    double const z = double{origin.z} + t * double{direction.z};
    bool const hit = y >= double{lower.y} && y <= double{upper.y} && z >= double{lower.z} &&
                     z <= double{upper.z};
    return hit ? static_cast<float>(t) : -1;
  }
};

TYPED_TEST(BoxTree, RaysHitNearestFirstAndTestFewPrimitives) {
  auto const space = this->space();
  for (unsigned seed = 0; seed < shapes; ++seed) {
    SCOPED_TRACE(seed);
    Boxes const boxes = boxes_around(cloud_of<float>(static_cast<Shape>(seed), 900, seed), seed);
    std::vector<Ray<float>> rays;
    for (auto const& origin :
         cloud_of<float>(seed % 2 == 0 ? Shape::lattice : Shape::uniform, 60, seed + 1)) {
      auto const step = [&](unsigned axis) {
        return static_cast<float>(noise(std::ssize(rays), axis) % 5) / 4 - 0.5F;
      };
      rays.push_back({origin, {origin.x < 0 ? 2.0F : -0.5F, step(1), step(2)}});
    }
    std::size_t const k = 1 + seed % 3;
    Buffer const stored_rays(space, rays);
    Buffer const stored_boxes(space, boxes);
    Buffer<int, TypeParam> tests(space, rays.size());
    Buffer<int, TypeParam> indices(space, rays.size() * k);
    Buffer<float, TypeParam> distances(space, indices.size());
    auto const index = build_index(SearchPolicy(space), stored_boxes.span());
    parallel_for(prefer(RangePolicy(space, 0, 63), RandomHints{seed}),
                 index.find_hits(stored_rays.span(),
                                 HitFace{stored_rays.data(), stored_boxes.data(), tests.data()},
                                 static_cast<int>(k), indices.span(), distances.span()));

    std::vector<int> expected_indices;
    std::vector<float> expected_distances;
    std::vector<int> unused(rays.size());
    for (int q = 0; q < std::ssize(rays); ++q) {
      std::vector hits(k, std::pair(std::numeric_limits<float>::infinity(), -1));
      for (int i = 0; i < std::ssize(boxes); ++i) {
        if (float const t = HitFace{rays.data(), boxes.data(), unused.data()}(q, i); t >= 0)
          hits.emplace_back(t, i);
      }
      std::ranges::sort(hits);
      for (auto const& [t, hit] : std::span(hits).first(k)) {
        expected_distances.push_back(t);
        expected_indices.push_back(hit);
      }
    }
    EXPECT_EQ(indices.to_host(), expected_indices);
    EXPECT_EQ(distances.to_host(), expected_distances);
    if (static_cast<Shape>(seed) == Shape::uniform) {
      EXPECT_LT(std::ranges::max(tests.to_host()), 40);
    }
  }
}

TYPED_TEST(BoxTree, BadQueriesFindNothingAndBadBoxesAreRefused) {
  auto const space = this->space();
  Buffer const boxes(space, Boxes(20, {{0, 0, 0}, {1, 1, 1}}));
  auto index = build_index(prefer(SearchPolicy(space), SearchMethod::CellList), boxes.span());
  EXPECT_EQ(explain(index).method, SearchMethod::Bvh);
  EXPECT_EQ(status_of(explain(index).launch, "SearchMethod"), Status::ignored);
  EXPECT_FAILS(build_index(require(SearchPolicy(space), SearchMethod::CellList), boxes.span()),
               "only a tree holds boxes");

  Buffer const bad(space, Boxes{{{-INFINITY, 0, 0}, {INFINITY, 0, 0}},
                                {{0, 1, 0}, {1, 0, 1}},
                                {{0, 0, NAN}, {1, 1, 1}}});
  Buffer<int, TypeParam> found(space, 3);
  auto const all = prefer(RangePolicy(space, 0, 3), RandomHints{0});
  parallel_for(all, index.count_overlaps(bad.span(), found.span()));
  EXPECT_THAT(found.to_host(), ::testing::ElementsAre(20, 0, 0));
  EXPECT_FAILS(index.rebuild(bad.span().subspan(1)), "box with index 0", "lower corner above");

  Buffer const rays(
      space, std::vector<Ray<float>>{
                 {{-1, 0, 1}, {1, 0, 0}}, {{NAN, 0, 0}, {1, 0, 0}}, {{-1, 0, 0}, {-1, 0, 0}}});
  Buffer<int, TypeParam> tests(space, 3);
  Buffer<float, TypeParam> distances(space, 3);
  parallel_for(all, index.find_hits(rays.span(), HitFace{rays.data(), boxes.data(), tests.data()},
                                    1, found.span(), distances.span()));
  EXPECT_THAT(found.to_host(), ::testing::ElementsAre(0, -1, -1));
  EXPECT_THAT(distances.to_host(), ::testing::ElementsAre(1, INFINITY, INFINITY));
}

}  // namespace
}  // namespace berth::test
