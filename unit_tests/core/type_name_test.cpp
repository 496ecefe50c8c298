#include <cstddef>
#include <initializer_list>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <berth/core/type_name.hpp>

namespace berth::test {
namespace {

using detail::readable_type_name;

template <class T>
std::string type_name_of(T const&) {
  return readable_type_name(detail::raw_type_name<T>());
}

/// Each pair has what a compiler gave for `raw_type_name`, and the readable name.
void expect_type_names(std::initializer_list<std::pair<std::string_view, std::string_view>> pairs) {
  for (auto const& [raw, readable] : pairs) EXPECT_EQ(readable_type_name(raw), readable) << raw;
}

TEST(TypeName, ReadsTheNamesOfGcc12) {
  expect_type_names({
      {"N12_GLOBAL__N_14AxpyINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEELi3EEE",
       "Axpy<std::basic_string<char, std::char_traits<char>, std::allocator<char>>, 3>"},
      {"ZNK6Solver4stepEiPdEUliE_", "Solver::step::lambda(int)#1"},
      {"ZNK6Solver4stepEiPdEUliE0_", "Solver::step::lambda(int)#2"},
      {"ZNK6Solver4stepEiPdEUllRdE1_", "Solver::step::lambda(long, double&)#3"},
      {"4WrapIZNK6Solver4stepEiPdEUliE2_E", "Wrap<Solver::step::lambda(int)#4>"},
      {"ZN6SolverclEiEUliE_", "Solver::operator()::lambda(int)#1"},
      {"ZN6SolverltEiEUliE_", "Solver::operator<::lambda(int)#1"},
      {"Z4fillIfEPT_S1_EUliE_", "fill<float>::lambda(int)#1"},
      {"ZN4GridIiE5sweepEvEUliE_", "Grid<int>::sweep::lambda(int)#1"},
      {"Z5labelB5cxx11vEUliE_", "label::lambda(int)#1"},
      {"ZZ4mainENKUlvE1_clEvEUliE_", "main::lambda()#3::lambda(int)#1"},
      {"Z4mainEUlT_E2_", "main::lambda(auto:1)#4"},
      {"Z4mainE1L", "main::L"},
  });
}

TEST(TypeName, ReadsTheNamesOfClang19) {
  expect_type_names({
      {"ZNK6Solver4stepEiPdEUliE_", "Solver::step::lambda(int)#1"},
      {"ZNK6Solver4stepEiPdEUllRdE_", "Solver::step::lambda(long, double&)#1"},
      {"Z5labelB5cxx11vE3$_0", "label::lambda#1"},
      {"Z4mainE3$_0", "main::lambda#1"},
      {"Z4mainE3$_1", "main::lambda#2"},
      {"ZZ4mainENK3$_2clEvEUliE_", "main::lambda#3::lambda(int)#1"},
      {"3$_7", "lambda#8"},
  });
}

TEST(TypeName, ReadsTheNamesOfNvcc13) {
  expect_type_names({
      {"N37_GLOBAL__N__197fe8ab_5_p_cpp_ec4ccbb94AxpyINSt7__cxx1112basic_stringIcSt11char_"
       "traitsIcESaIcEEELi3EEE",
       "Axpy<std::basic_string<char, std::char_traits<char>, std::allocator<char>>, 3>"},
      {"18__nv_hdl_wrapper_tILb0ELb0ELb0E11__nv_dl_tagIM6SolverKFviPdEXadL_ZNKS1_4stepEiS2_"
       "EELj2EEFviEJEE",
       "Solver::step::lambda#2"},
      {"4WrapI18__nv_hdl_wrapper_tILb0ELb0ELb0E11__nv_dl_tagIM6SolverKFviPdEXadL_ZNKS2_4stepEiS3_"
       "EELj4EEFviEJEEE",
       "Wrap<Solver::step::lambda#4>"},
      {"18__nv_hdl_wrapper_tILb0ELb0ELb0E11__nv_dl_tagIM6SolverFviEXadL_ZNS1_clEiEELj1EEFviEJEE",
       "Solver::operator()::lambda#1"},
      {"18__nv_hdl_wrapper_tILb0ELb0ELb0E11__nv_dl_tagIM6SolverFbiEXadL_ZNS1_ltEiEELj1EEFviEJEE",
       "Solver::operator<::lambda#1"},
      {"18__nv_hdl_wrapper_tILb0ELb0ELb0E11__nv_dl_tagIPFPfS1_EXadL_Z4fillIfEPT_S6_EELj1EEFviEJEE",
       "fill<float>::lambda#1"},
      {"18__nv_hdl_wrapper_tILb0ELb0ELb0E11__nv_dl_tagIM4GridIiEFvvEXadL_ZNS2_"
       "5sweepEvEELj1EEFviEJEE",
       "Grid<int>::sweep::lambda#1"},
      {"18__nv_hdl_wrapper_tILb0ELb0ELb0E11__nv_dl_tagIPFNSt7__cxx1112basic_stringIcSt11char_"
       "traitsIcESaIcEEEvEXadL_Z5labelB5cxx11vEELj1EEFviEJEE",
       "label::lambda#1"},
      {"17__nv_dl_wrapper_tI11__nv_dl_tagIPFvvEXadL_Z3devvEELj1EEJEE", "dev::lambda#1"},
      {"17__nv_dl_wrapper_tI27__nv_dl_trailing_return_tagIPFvvEXadL_Z3devvEEdLj2EEJEE",
       "dev::lambda#2"},
      {"18__nv_hdl_wrapper_tILb0ELb0ELb0E11__nv_dl_tagIPFivEXadL_Z4mainEELj2EEFvlEJEE",
       "main::lambda#2"},
  });
}

TEST(TypeName, ReadsTheNamesOfGcc12WithoutRtti) {
  expect_type_names({
      {"const char* berth::detail::raw_type_name() [with T = "
       "{anonymous}::Axpy<std::__cxx11::basic_string<char>, 3>]",
       "Axpy<std::basic_string<char>, 3>"},
      {"const char* berth::detail::raw_type_name() [with T = Wrap<Solver::step(int, double*) "
       "const::<lambda(int)> >]",
       "Wrap<Solver::step::lambda(int)>"},
      {"const char* berth::detail::raw_type_name() [with T = "
       "Solver::operator<(int)::<lambda(int)>]",
       "Solver::operator<::lambda(int)"},
      {"const char* berth::detail::raw_type_name() [with T = main()::<lambda()>::<lambda(int)>]",
       "main::lambda()::lambda(int)"},
  });
}

TEST(TypeName, ReadsTheNamesOfClang19WithoutRtti) {
  expect_type_names({
      {"const char *berth::detail::raw_type_name() [T = (anonymous "
       "namespace)::Axpy<std::basic_string<char>, 3>]",
       "Axpy<std::basic_string<char>, 3>"},
      {"const char *berth::detail::raw_type_name() [T = Wrap<(lambda at p.cpp:24:10)>]",
       "Wrap<lambda@p.cpp:24:10>"},
  });
}

TEST(TypeName, ReadsTheNamesOfNvcc13WithoutRtti) {
  expect_type_names({
      {"const char* berth::detail::raw_type_name() [with T = "
       "_GLOBAL__N__197fe8ab_5_p_cpp_ec4ccbb9::Axpy<std::__cxx11::basic_string<char>, 3>]",
       "Axpy<std::basic_string<char>, 3>"},
      {"const char* berth::detail::raw_type_name() [with T = Wrap<__nv_hdl_wrapper_t<false, false, "
       "false, __nv_dl_tag<void (Solver::*)(int, double*) const, &Solver::step, 4>, void(int)> >]",
       "Wrap<Solver::step::lambda#4>"},
      {"const char* berth::detail::raw_type_name() [with T = __nv_hdl_wrapper_t<false, false, "
       "false, __nv_dl_tag<float* (*)(float*), fill<float>, 1>, void(int)>]",
       "fill<float>::lambda#1"},
      {"const char* berth::detail::raw_type_name() [with T = "
       "__nv_dl_wrapper_t<__nv_dl_trailing_return_tag<void (*)(), dev, double, 2> >]",
       "dev::lambda#2"},
  });
}

template <class T, int N>
struct NamedFunctor {};

template <class T>
std::string name_of_a_lambda_in_a_template() {
  return type_name_of([](int) {});
}

TEST(TypeName, TellsThisCompilersLambdasApart) {
  EXPECT_EQ(type_name_of(NamedFunctor<float, 3>{}), "berth::test::NamedFunctor<float, 3>");
  auto const nested = [](auto) { return type_name_of([](int) {}); };
  std::vector<std::string> const names = {type_name_of([](int) {}),
                                          type_name_of([](int) {}),
                                          type_name_of([](long) {}),
                                          type_name_of([](auto) {}),
                                          type_name_of(nested),
                                          nested(1),
                                          nested(1.0),
                                          name_of_a_lambda_in_a_template<int>(),
                                          name_of_a_lambda_in_a_template<float>()};
  EXPECT_EQ(std::set(names.begin(), names.end()).size(), names.size())
      << testing::PrintToString(names);
  EXPECT_THAT(names, testing::Each(testing::MatchesRegex("berth::test::.*::lambda.*#[0-9]+")));
}

TEST(TypeName, ALongNameLosesItsArgumentsBeforeItsFunction) {
  auto const raw = [](char c) { return "ZN4GridI300" + std::string(300, c) + "E5sweepEvEUliE0_"; };
  auto const name = readable_type_name(raw('A'));
  // Stored tunings are found by this name, so the hash must never change.
  EXPECT_EQ(name, "Grid<...>::sweep::lambda(int)#2~8bf28911");
  EXPECT_NE(name, readable_type_name(raw('B')));
}

TEST(TypeName, OddTextIsKeptButFitsOneRule) {
  expect_type_names(
      {{"", ""}, {"not a type", "not a type"}, {"a<(b", "a<(b"}, {"a;b\nc", "a_b_c"}});
  std::string accents;
  for (int i = 0; i < 150; ++i) accents += "\xC3\xA9";
  EXPECT_THAT(readable_type_name(accents), testing::StartsWith(accents.substr(0, 190) + "~"));
}

TEST(TypeName, AnyTextGivesOneShortLine) {
  std::vector<std::string> const pieces = {"<",
                                           ">",
                                           "(",
                                           ")",
                                           "{",
                                           "}",
                                           "[",
                                           "]",
                                           ",",
                                           " ",
                                           "::",
                                           "&",
                                           ";",
                                           "\n",
                                           "x",
                                           "true",
                                           "$_1",
                                           "lambda",
                                           "lambda at ",
                                           "operator",
                                           " const",
                                           "T = ",
                                           "__nv_dl_tag<",
                                           "__nv_hdl_wrapper_t<"};
  auto const check = [](std::string const& raw) {
    auto const name = readable_type_name(raw);
    EXPECT_LE(name.size(), 200U) << raw;
    EXPECT_EQ(name.find_first_of(";\n"), std::string::npos) << raw;
  };
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string raw;
    for (auto n = random() % 40; n > 0; --n) raw += pieces[random() % pieces.size()];
    check(raw);
  }
  for (std::string_view const piece : {"W<", "f(int)", "a<b>,", "x"}) {
    std::string raw;
    while (raw.size() < 100'000) raw += piece;
    check(raw);
  }
  EXPECT_NE(readable_type_name(std::string(999, 'x') + "a"),
            readable_type_name(std::string(999, 'x') + "b"));
}

}  // namespace
}  // namespace berth::test
