// Mistakes that must not compile. Each is switched on by a macro; with none, the file compiles.

#include <berth/berth.hpp>

struct Oversized {  // NOLINT(misc-use-internal-linkage): only one mistake uses it
  char bytes[40'000];

  BERTH_FUNCTION void operator()(std::int64_t /*i*/) const {}
};

#if defined(JOIN_NOT_CONST)
struct JoinNotConst {
  void operator()(int, int&) const {}
  void join(int&, int const&) {}
};
#elif defined(JOIN_AMBIGUOUS)
struct JoinAmbiguous {
  void operator()(int, int&) const {}
  void join(int&, int const&) const {}
  bool join(int, int) const { return true; }
};
#elif defined(REDUCER_JOINS_A_COPY)
struct JoinsACopy : berth::Max<int> {
  using Max::Max;
  void join(int, int) const {}
};
#elif defined(VALUE_OVERALIGNED)
struct alignas(512) Overaligned {};
#endif

int main() try {
  berth::RangePolicy<berth::Serial> const range(0, 10);
  berth::parallel_for(range, Oversized{});
  int sum = 0;
  berth::parallel_reduce(range, [](std::int64_t, int&) {}, sum);
#if defined(PERCENT_TOO_HIGH)
  auto policy = berth::prefer(range, berth::DesiredOccupancy<101>{});
#elif defined(PERCENT_NEGATIVE)
  auto policy = berth::prefer(range, berth::DesiredOccupancy<-1>{});
#elif defined(PERCENT_AS_FRACTION)
  auto policy = berth::prefer(range, berth::DesiredOccupancy{0.25});
#elif defined(NOT_A_PROPERTY)
  auto policy = berth::prefer(range, 25);
#elif defined(NOT_A_POLICY)
  auto policy = berth::prefer(berth::DesiredOccupancy{25}, range);
#elif defined(REQUIRED_ON_THE_HOST)
  auto policy = berth::require(range, berth::DesiredOccupancy{25});
#elif defined(HINT_LOST)
  berth::RangePolicy<berth::Serial> policy = berth::prefer(range, berth::BlockSize{64});
#elif defined(BOUNDS_TOO_LARGE)
  auto policy = berth::prefer(range, berth::LaunchBounds<2048>{});
#elif defined(RANK_TOO_HIGH)
  berth::Rank<7> rank;
#elif defined(WRONG_SIGNATURE)
  berth::parallel_for(range, [](int, int) {});
#elif defined(RESULT_OF_ANOTHER_TYPE)
  berth::parallel_reduce(range, [](int, double&) {}, sum);
#elif defined(VALUE_BY_COPY)
  berth::parallel_reduce(range, [](int, int) {}, sum);
#elif defined(RESULT_IS_TEMPORARY)
  berth::parallel_reduce(range, [](int, int&) {}, 0);
#elif defined(JOIN_NOT_CONST)
  berth::parallel_reduce(range, JoinNotConst{}, sum);
#elif defined(JOIN_AMBIGUOUS)
  berth::parallel_reduce(range, JoinAmbiguous{}, sum);
#elif defined(REDUCER_JOINS_A_COPY)
  berth::parallel_reduce(range, [](int, int&) {}, JoinsACopy(sum));
#elif defined(VALUE_OVERALIGNED)
  Overaligned value;
  berth::parallel_reduce(range, [](int, Overaligned&) {}, value);
#elif defined(ARRAY_WITHOUT_LENGTH)
  berth::parallel_reduce(range, [](int, int*) {}, &sum);
#elif defined(SCAN_WITHOUT_FINAL)
  berth::parallel_scan(range, [](int, int&) {}, sum);
#elif defined(SCAN_OVER_TEAMS)
  berth::parallel_scan(berth::TeamPolicy<berth::Serial>(1, 1), [](auto, int&, bool) {}, sum);
#elif defined(SCATTER_OF_ANOTHER_TYPE)
  berth::parallel_scatter(range, [](int, berth::Scatter<float> const&) {}, std::span(&sum, 1));
#elif defined(SCATTER_INTO_CONST)
  berth::parallel_scatter(range, [](int, auto const&) {}, std::span<int const>(&sum, 1));
#elif defined(GRID_WITH_A_FUNCTOR)
  berth::Recording const posing(berth::known_device("h100"));
  berth::parallel_for(berth::GridPolicy(posing, 1, 1), [](int) {});
#elif defined(KERNEL_ON_THE_HOST)
  berth::launch_kernel(berth::GridPolicy(berth::Serial{}, 1, 1), +[](int) {}, 1);
#elif defined(RESULT_OUT_OF_REACH)
  berth::Buffer<int, berth::GPU> far(1);
  berth::parallel_reduce(range, [](int, int&) {}, far);
#elif defined(GPU_FROM_PLAIN_CXX) || defined(FUNCTOR_TOO_LARGE)
  berth::parallel_for(berth::RangePolicy<berth::GPU>(0, 10), Oversized{});
#endif
} catch (...) {
  return 1;
}
