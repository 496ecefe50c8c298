#include "suites/bvh/arborx_peer.hpp"

#include <stdexcept>
#include <string_view>

#include <ArborX.hpp>
#include <ArborX_DBSCAN.hpp>
#include <Kokkos_Core.hpp>

#include <berth/tools/measure/stopwatch.hpp>

namespace berth::bench::arborx {
namespace {

using Space = Kokkos::DefaultExecutionSpace;
using Memory = Space::memory_space;
using Points = Kokkos::View<ArborX::Point<3>*, Memory, Kokkos::MemoryUnmanaged>;
static_assert(sizeof(ArborX::Point<3>) == sizeof(Point<float>));

/// Times ArborX's traversal launch through the hooks of Kokkos Tools.
class TraversalClock {
 public:
  template <class Query>
  static double time(Query const& query) {
    namespace tools = Kokkos::Tools::Experimental;
    seconds_ = 0;
    tools::set_begin_parallel_for_callback(&begin);
    tools::set_end_parallel_for_callback(&end);
    query();
    tools::set_begin_parallel_for_callback(nullptr);
    tools::set_end_parallel_for_callback(nullptr);
    if (seconds_ == 0) throw std::runtime_error("ArborX launched no kernel named TreeTraversal");
    return seconds_;
  }

 private:
  static void begin(char const* label, std::uint32_t /*device*/, std::uint64_t* is_traversal) {
    std::string_view const name = label;
    *is_traversal =
        name == "ArborX::TreeTraversal::spatial" || name == "ArborX::TreeTraversal::nearest" ? 1
                                                                                             : 0;
    Space().fence();
    start_ = detail::steady_seconds();
  }

  static void end(std::uint64_t is_traversal) {
    Space().fence();
    if (is_traversal != 0) seconds_ += detail::steady_seconds() - start_;
  }

  static inline double start_ = 0;
  static inline double seconds_ = 0;
};

struct Count {
  int* counts;

  template <class Query, class Value>
  KOKKOS_FUNCTION void operator()(Query const& query, Value const& /*value*/) const {
    ++counts[ArborX::getData(query)];
  }
};

struct KeepLast {
  int* last;

  template <class Query, class Value>
  KOKKOS_FUNCTION void operator()(Query const& query, Value const& value) const {
    last[ArborX::getData(query)] = static_cast<int>(value.index);
  }
};

using Hierarchy = ArborX::BoundingVolumeHierarchy<Memory, ArborX::PairValueIndex<ArborX::Point<3>>>;

Points view_of(std::span<Point<float>> points) {
  return Points(reinterpret_cast<ArborX::Point<3>*>(points.data()), points.size());
}

template <class Queries, class Callback>
void build_and_search(Points const& points, Queries const& queries, Callback const& callback) {
  Hierarchy const tree(Space(), ArborX::Experimental::attach_indices(points));
  tree.query(Space(), ArborX::Experimental::attach_indices(queries), callback);
  Space().fence();
}

}  // namespace

struct Tree::Parts {
  Points points;
  Hierarchy tree;

  template <class Queries, class Callback>
  [[nodiscard]] double traverse(Queries const& queries, Callback const& callback,
                                bool sorted) const {
    return TraversalClock::time([&] {
      tree.query(Space(), ArborX::Experimental::attach_indices(queries), callback,
                 ArborX::Experimental::TraversalPolicy().setPredicateSorting(sorted));
    });
  }
};

Tree::Tree(std::span<Point<float>> points) {
  Points const view = view_of(points);
  parts_ =
      std::make_unique<Parts>(Parts{view, {Space(), ArborX::Experimental::attach_indices(view)}});
  Space().fence();
}

Tree::~Tree() = default;

double Tree::count_within(float radius, bool sorted, int* counts) const {
  return parts_->traverse(ArborX::Experimental::make_intersects(parts_->points, radius),
                          Count{counts}, sorted);
}

double Tree::find_nearest(int k, bool sorted, int* last) const {
  return parts_->traverse(ArborX::Experimental::make_nearest(parts_->points, k), KeepLast{last},
                          sorted);
}

void build_and_count_within(std::span<Point<float>> points, float radius, int* counts) {
  Points const view = view_of(points);
  build_and_search(view, ArborX::Experimental::make_intersects(view, radius), Count{counts});
}

void build_and_find_nearest(std::span<Point<float>> points, int k, int* last) {
  Points const view = view_of(points);
  build_and_search(view, ArborX::Experimental::make_nearest(view, k), KeepLast{last});
}

void find_clusters(std::span<Point<float>> points, float linking_length, bool dense_boxes,
                   int* labels) {
  using ArborX::DBSCAN::Implementation;
  Kokkos::View<int*, Memory> found(labels, points.size());
  ArborX::dbscan(Space(), view_of(points), linking_length, 2, found,
                 ArborX::DBSCAN::Parameters().setImplementation(
                     dense_boxes ? Implementation::FDBSCAN_DenseBox : Implementation::FDBSCAN));
  Space().fence();
}

}  // namespace berth::bench::arborx
