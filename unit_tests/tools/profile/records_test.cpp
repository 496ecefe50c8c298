// The profiler's settings, its distribution of times, and the limits of what it keeps.

#include <string>

#include <gtest/gtest.h>

#include <berth/tools/profile/profile.hpp>
#include <berth/tools/profile/settings.hpp>
#include <berth/tools/profile/text.hpp>

namespace berth::detail::profile {
namespace {

TEST(ProfileSettings, AreOffUnlessAskedFor) {
  for (char const* const value : {"", " ", "0", "off", "OFF", "False", "no"}) {
    EXPECT_FALSE(parse_profile_settings(value).on) << value;
  }
  for (char const* const value : {"1", "ON", "true", "yes", "summary", "1,"}) {
    ProfileSettings const settings = parse_profile_settings(value);
    EXPECT_TRUE(settings.on && settings.complaints.empty() && settings.json.empty()) << value;
  }
}

TEST(ProfileSettings, KeepWhatIsUnderstood) {
  ProfileSettings const settings =
      parse_profile_settings("Json = a=B.json, trace,every,x,summary=");
  EXPECT_EQ(settings.json, "a=B.json");
  EXPECT_EQ(settings.trace, "berth-trace.json");
  EXPECT_TRUE(settings.every);
  EXPECT_EQ(settings.complaints.size(), 2U);
}

TEST(ProfileSettings, GiveEachRankItsOwnFile) {
  EXPECT_EQ(file_for_process("a.json", {}, 7), "a.json");
  EXPECT_EQ(file_for_process("a.b.json", 3, 7), "a.b.rank3.json");
  EXPECT_EQ(file_for_process("v1.0/out", 3, 7), "v1.0/out.rank3");
  EXPECT_EQ(file_for_process("./.hidden", 0, 7), "./.hidden.rank0");
  EXPECT_EQ(file_for_process("%r/100%-%p.json", 3, 7), "3/100%-7.json");
  EXPECT_EQ(file_for_process("/dev/null", 3, 7), "/dev/null");
}

TEST(ProfileRows, ReferToNoTextOfTheLibraryThatLaunched) {
  std::string library = "device kokkos reason";
  std::string_view const texts = library;
  Row row;
  row.add_plan({.label = texts,
                .device = texts.substr(0, 6),
                .delegation = texts.substr(7, 6),
                .scatter = {.reason = texts.substr(14)}});
  library.replace(0, library.size(), library.size(), '?');
  LaunchPlan const kept = row.plan.value_or(LaunchPlan{});
  EXPECT_EQ(joined({kept.label, kept.device, kept.delegation, kept.scatter.reason}),
            "devicekokkosreason");
}

TEST(ProfileTimes, HavePercentilesWithinTheirBound) {
  for (Nanoseconds const unit : {Nanoseconds{1}, Nanoseconds{977}, Nanoseconds{3'000'000'007}}) {
    Distribution times;
    for (int i = 0; i < 1000; ++i) times.add(unit * (1 + (500 + i * 37) % 1000));
    for (int const percent : {1, 50, 95, 99}) {
      EXPECT_NEAR(ratio(times.percentile(percent), unit * 10 * percent), 1, 0.016) << percent;
    }
    EXPECT_EQ(times.least(), unit);
    EXPECT_EQ(times.percentile(100), 1000 * unit);
  }
}

TEST(ProfileTimes, CountASampleForTheCallsThatItStandsFor) {
  Distribution times;
  times.add(10, 9);
  times.add(1010);
  EXPECT_EQ(times.percentile(90), 10);
  EXPECT_EQ(times.percentile(95), 1010);
  EXPECT_DOUBLE_EQ(times.mean(), 110);
}

TEST(ProfileTimes, ArePrintedWithFourDigitsAndNoExponent) {
  EXPECT_EQ(time_text(999), "999 ns");
  EXPECT_EQ(time_text(9'996), "9.996 us");
  EXPECT_EQ(time_text(1'234'567), "1.235 ms");
  EXPECT_EQ(time_text(7'200'000'000'000), "7200 s");
  EXPECT_EQ(time_text(86'400'000'000'000), "86400 s");
}

TEST(ProfileRows, AreBoundedHoweverDeepRegionsNest) {
  Profile profile;
  Row const* region = nullptr;
  for (int depth = 0; depth < 20'000; ++depth) {
    region = &profile.row_for(region, "deeper", {}, {}, -1);
    profile.row_for(region, std::to_string(depth), "Work", "Serial", -1);
  }
  EXPECT_TRUE(profile.overflowed());
  EXPECT_LE(profile.rows().size(), most_region_rows + most_launch_rows + 2);
  EXPECT_EQ(profile.row_for(nullptr, "deeper", {}, {}, -1).id, 0U);
}

}  // namespace
}  // namespace berth::detail::profile
