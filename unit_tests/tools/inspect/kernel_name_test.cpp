#include <string>

#include <gmock/gmock.h>

#include <berth/core/kernel_name.hpp>

namespace berth::test {
namespace {

using detail::readable_function_name;

TEST(FunctionName, HasNoResultAndNoParameters) {
  EXPECT_EQ(readable_function_name("_ZN5image4blurIfEEvPT_i"), "image::blur<float>");
  EXPECT_EQ(readable_function_name("_Z5applyPFviEi"), "apply");
  EXPECT_EQ(readable_function_name("_Z1fILi3EENSt9enable_ifIXgtT_Li2EEvE4typeEv"), "f<3>");
  EXPECT_EQ(readable_function_name("_Z3runIZ4mainEUliE_EvT_"), "run<main::lambda(int)#1>");
}

TEST(FunctionName, StaysAsItIsIfItIsNotMangled) {
  EXPECT_EQ(readable_function_name("saxpy"), "saxpy");
  EXPECT_EQ(readable_function_name("f"), "f");  // As a type, this is `float`.
  EXPECT_EQ(readable_function_name("a\n;b"), "a__b");
  EXPECT_EQ(readable_function_name("__nv_static_99_x"), "__nv_static_99_x");
}

TEST(FunctionName, HasNothingThatChangesWithTheBuild) {
  EXPECT_EQ(readable_function_name("_ZN31_GLOBAL__N__338892fe_4_a_cu_dyn4anonEPi"), "anon");
  EXPECT_EQ(readable_function_name("__nv_static_20__338892fe_4_a_cu_dyn__Z4statPi"), "stat");
  EXPECT_EQ(readable_function_name("_ZL4statPi.intern.3a81761eea1693cf"), "stat");
  EXPECT_EQ(readable_function_name("_Z3runIN29_INTERNAL_338892fe_4_a_cu_dyn1FEEvv"), "run<F>");
}

TEST(FunctionName, IsShortenedButStaysDistinct) {
  std::string const start = "_Z3runI301" + std::string(300, 'x');
  std::string const name = readable_function_name(start + "aEvv");
  EXPECT_THAT(name, ::testing::StartsWith("run<...>~"));
  EXPECT_NE(name, readable_function_name(start + "bEvv"));
}

std::string title_from(std::string const& function) {
  auto const [name, form] = detail::kernel_name("void " + function + "(int)");
  return name + " [" + form + "]";
}

// The test example.inspect.table holds these forms against kernels that a compiler made.
TEST(KernelName, OfBerthsIsTheFunctorAndTheTag) {
  std::string const plain = "berth::detail::plain_kernel<V, (anonymous namespace)::F<int, 2>, ";
  EXPECT_EQ(title_from(plain + "OneItem<BoxMap<void, Rank<2, (I)1, (I)1>, int> > >"),
            "F<int, 2> [for, rank-2 box of int, one item]");
  EXPECT_EQ(
      title_from(plain + "ReduceLoop<TeamLoop<void>, ArrayReduction<Calling<C, T>, F, int>>>"),
      "F<int, 2>/T [reduce, teams]");
  EXPECT_EQ(title_from(plain + "ScanLoop<long, ValueReduction<Calling<C, void>, F>>>"),
            "F<int, 2> [scan, range of long]");
  EXPECT_EQ(title_from("berth::detail::bounded_kernel<V, F, "
                       "ScatterLoop<ItemLoop<RangeMap<void, int>>, T, float>, 256, 2>"),
            "F/T [scatter, range of int, bounded 256x2]");
  EXPECT_EQ(title_from("mine::plain_kernel<V, F, TeamLoop<T>>"),
            "mine::plain_kernel<V, F, TeamLoop<T>> []");
}

TEST(KernelName, OfKokkossIsTheFunctorAndTheTag) {
  EXPECT_EQ(
      title_from("Kokkos::Impl::cuda_parallel_launch_local_memory<Kokkos::Impl::ParallelFor<F, "
                 "Kokkos::RangePolicy<Kokkos::Cuda, Kokkos::IndexType<long>, Step, "
                 "Kokkos::LaunchBounds<128u, 2u> >, Kokkos::Cuda>, 128u, 2u>"),
      "F/Step [for, range of long, Kokkos local, bounded 128x2]");
  EXPECT_EQ(title_from("Kokkos::Impl::hip_parallel_launch_constant_memory<"
                       "Kokkos::Impl::ParallelReduce<Kokkos::Impl::CombinedFunctorReducer<F, R, "
                       "void>, Kokkos::TeamPolicy<Kokkos::HIP>, Kokkos::HIP>>"),
            "F [reduce, teams, Kokkos constant]");
}

}  // namespace
}  // namespace berth::test
