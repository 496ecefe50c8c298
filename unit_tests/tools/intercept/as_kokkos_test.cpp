// What Kokkos accepts must mean the same intercepted, and renamed to Berth's call.

#include "tools/intercept/launches.hpp"

namespace berth::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

struct Intercepted {
  static void loop(auto&&... arguments) { Kokkos::parallel_for(arguments...); }
  static void reduce(auto&&... arguments) { Kokkos::parallel_reduce(arguments...); }
  static void scan(auto&&... arguments) { Kokkos::parallel_scan(arguments...); }
};

struct Renamed {
  static void loop(auto&&... arguments) { parallel_for(arguments...); }
  static void reduce(auto&&... arguments) { parallel_reduce(arguments...); }
  static void scan(auto&&... arguments) { parallel_scan(arguments...); }
};

/// It needs a label and a policy.
struct Stock {
  static void loop(auto&&... arguments) {
    detail::kokkos::stock_launch<Pattern::loop>(arguments...);
  }
  static void reduce(auto&&... arguments) {
    detail::kokkos::stock_launch<Pattern::reduce>(arguments...);
  }
  static void scan(auto&&... arguments) {
    detail::kokkos::stock_launch<Pattern::scan>(arguments...);
  }
};

template <class Calls>
class AsKokkos : public WithKokkos {};
using Ways = ::testing::Types<Intercepted, Renamed>;
TYPED_TEST_SUITE(AsKokkos, Ways);

// NOLINTNEXTLINE(cppcoreguidelines-use-enum-class): programs write their counts like this
enum Sizes : std::uint8_t { ten = 10 };

TYPED_TEST(AsKokkos, ACountMayBeAnEnumerator) {
  Visit const visit{Ints("visits", 10)};
  TypeParam::loop(ten, visit);
  EXPECT_THAT(values_of(visit.visits), Each(1));
}

template <class Value, class Memory = Kokkos::HostSpace>
struct OwnReducer {
  using reducer = OwnReducer;
  using value_type = Value;
  using result_view_type = Kokkos::View<Value, Memory, Kokkos::MemoryUnmanaged>;

  Value* result;

  KOKKOS_FUNCTION void join(Value& into, Value const& from) const { into += from; }
  [[nodiscard]] KOKKOS_FUNCTION Value& reference() const { return *result; }
  [[nodiscard]] KOKKOS_FUNCTION result_view_type view() const { return result_view_type(result); }
};

#if KOKKOS_VERSION >= 40000
struct TwoSums {
  using reducer = TwoSums;
  using value_type = int[];
  using result_view_type = Kokkos::View<int*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

  int* result;
  int value_count = 2;

  static KOKKOS_FUNCTION void init(int* sums) { sums[0] = sums[1] = 0; }
  static KOKKOS_FUNCTION void join(int* into, int const* from) {
    into[0] += from[0];
    into[1] += from[1];
  }
  [[nodiscard]] KOKKOS_FUNCTION result_view_type view() const {
    return result_view_type(result, 2);
  }
};
#endif

struct SumByParity {
  using value_type = int[];

  int value_count = 2;

  KOKKOS_FUNCTION void operator()(int i, value_type sums) const { sums[i % 2] += i; }
};

TYPED_TEST(AsKokkos, AReducerMayLackAnInitOrHaveAnArray) {
#if KOKKOS_VERSION >= 40000
  std::int64_t sum = -1;
  TypeParam::reduce(10, SumIndices{}, OwnReducer<std::int64_t>{&sum});
  EXPECT_EQ(sum, 45);
  std::array sums{-1, -1};
  TypeParam::reduce(10, SumByParity{}, TwoSums{sums.data()});
  EXPECT_THAT(sums, ElementsAre(20, 25));
#else
  GTEST_SKIP() << "this Kokkos takes neither";
#endif
}

TYPED_TEST(AsKokkos, AViewMayBeLongerThanTheResultOrEmpty) {
  Kokkos::View<std::int64_t*> const four("four", 4);
  TypeParam::reduce(10, SumIndices{}, four);
  EXPECT_THAT(values_of(four), ElementsAre(45, 0, 0, 0));

  Ints const sums("sums", 2);
  TypeParam::reduce(10, SumByParity{}, Ints());
  TypeParam::reduce(10, SumByParity{}, sums);
  EXPECT_THAT(values_of(sums), ElementsAre(20, 25));
}

/// Writes down launches as Listener does, and fences by name.
template <class Launch>
std::string events_of(Launch const& launch) {
  launch();  // A first launch may allocate, and fence for that.
  Listener::heard.clear();
  Listener::listen(true);
#if KOKKOS_VERSION >= 40000
  Kokkos::Tools::Experimental::set_begin_fence_callback(&Listener::begin<'|'>);
#endif
  launch();
#if KOKKOS_VERSION >= 40000
  Kokkos::Tools::Experimental::set_begin_fence_callback(nullptr);
#endif
  Listener::listen(false);
  return Listener::heard;
}

struct Red {};
struct Tagged {
  using value_type = int;

  KOKKOS_FUNCTION void operator()(Red /*tag*/, int /*i*/) const {}
  KOKKOS_FUNCTION void operator()(Red /*tag*/, int /*i*/, int /*j*/, int& count) const { ++count; }
};

struct CountMembers {
  using value_type = int;

  KOKKOS_FUNCTION void operator()(Kokkos::TeamPolicy<>::member_type const& /*team*/,
                                  int& count) const {
    ++count;
  }
};

template <class Calls>
std::vector<std::string> events_of_each_kind() {
  std::string const none;
  KokkosRange<> const range(0, 10);
  Kokkos::MDRangePolicy<Kokkos::Rank<2>, Red> const box({0, 0}, {3, 3});
  Kokkos::View<std::int64_t> const in_view("in view");
  std::int64_t sum = 0;
  int most = 0;
  return {
      events_of([&] { Calls::loop(none, KokkosRange<Red>(0, 10), Tagged{}); }),
      events_of([&] { Calls::reduce(none, box, Tagged{}, most); }),
      events_of([&] { Calls::reduce(none, Kokkos::TeamPolicy<>(3, 1), CountMembers{}, most); }),
      events_of([&] { Calls::reduce("variable", range, SumIndices{}, sum); }),
      events_of([&] { Calls::reduce(none, range, SumIndices{}, in_view); }),
      events_of([&] { Calls::reduce(none, range, SumIndices{}, Kokkos::Sum<std::int64_t>(sum)); }),
      events_of(
          [&] { Calls::reduce("several", range, SumAndMost{}, sum, Kokkos::Max<int>(most)); }),
#if KOKKOS_VERSION >= 40000
      events_of([&] { Calls::reduce(none, range, SumAndMost{}, sum, Kokkos::Max<int>(most)); }),
      events_of([&] { Calls::scan("total in a View", range, ScanIndices{}, in_view); }),
#endif
      events_of([&] { Calls::scan(none, range, ScanIndices{}); }),
      events_of([&] { Calls::scan("total", range, ScanIndices{}, sum); })};
}

TYPED_TEST(AsKokkos, ToolsHearTheSameNamesAndFences) {
  std::vector<std::string> const expected = events_of_each_kind<Stock>();
  EXPECT_THAT(expected.at(0), ::testing::HasSubstr("Red"));
  EXPECT_THAT(events_of_each_kind<TypeParam>(), ::testing::ElementsAreArray(expected));
}

TYPED_TEST(AsKokkos, AResultInPinnedMemoryCanBeCaptured) {
#if defined(KOKKOS_ENABLE_CUDA)
  Exec const instance = Kokkos::Experimental::partition_space(Exec(), 1)[0];
  Kokkos::View<std::int64_t, Kokkos::CudaHostPinnedSpace> const sum("sum");
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(instance.cuda_stream(), cudaStreamCaptureModeGlobal),
            cudaSuccess);
  TypeParam::reduce(KokkosRange<>(instance, 0, 100'000), SumIndices{}, sum);
  ASSERT_EQ(cudaStreamEndCapture(instance.cuda_stream(), &graph), cudaSuccess);
  EXPECT_EQ(sum(), 0);
  ASSERT_EQ(cudaGraphInstantiate(&runnable, graph), cudaSuccess);
  EXPECT_EQ(cudaGraphLaunch(runnable, instance.cuda_stream()), cudaSuccess);
  instance.fence();
  EXPECT_EQ(sum(), 4'999'950'000);
  EXPECT_EQ(cudaGraphExecDestroy(runnable), cudaSuccess);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
#else
  GTEST_SKIP() << "this Kokkos has no CUDA";
#endif
}

using Renaming = WithKokkos;

struct RenamedInTeams {
  Ints sums{"sums", 3};

  KOKKOS_FUNCTION void operator()(Kokkos::TeamPolicy<>::member_type const& team) const {
    int& mine = sums(team.league_rank());
    int sum = 0;
    parallel_reduce(Kokkos::TeamThreadRange(team, 5), [](int i, int& part) { part += i; }, sum);
    parallel_for(Kokkos::TeamVectorRange(team, 1), [&](int /*i*/) { mine += sum; });
    parallel_scan(Kokkos::ThreadVectorRange(team, 4), [&](int i, int& before, bool final) {
      if (final && i == 3) mine += 100 * before;
      before += i;
    });
  }
};

TEST_F(Renaming, LoopsInsideKokkossTeamsGoToKokkos) {
  RenamedInTeams const functor;
  parallel_for(Kokkos::TeamPolicy<>(3, 1), functor);
  EXPECT_THAT(values_of(functor.sums), Each(310));
}

TEST_F(Renaming, ACountMayBeARealAsInKokkos) {
  Visit const visit{Ints("visits", 10)};
  Kokkos::parallel_for("real", 1e1, visit);
  parallel_for("real", 1e1, visit);
  EXPECT_THAT(values_of(visit.visits), Each(2));
  EXPECT_FAILS(parallel_for(-1e3, visit), "number of items", "-1000");
}

struct CountOnHost {
  using execution_space = HostExec;

  void operator()(int /*i*/, int& count) const { ++count; }
};

TEST_F(Renaming, ACountTakesPropertiesAndStillRunsWhereItsFunctorSays) {
  int count = 0;
  auto const hinted = prefer(ten, ThreadCount{1});
  parallel_reduce(hinted, CountOnHost{}, count);
  EXPECT_EQ(count, 10);
  EXPECT_EQ(explain_reduce(hinted, CountOnHost{}, count).device, HostExec::name());
  EXPECT_TRUE(explain_reduce(hinted, CountOnHost{}, count).outcome("ThreadCount"));
}

}  // namespace
}  // namespace berth::test
