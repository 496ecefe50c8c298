#include "cli/tune/profiles.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include <nlohmann/json.hpp>

#include <berth/core/error.hpp>
#include <berth/tools/profile/reports.hpp>
#include <berth/tools/tune/cache/escape.hpp>

#include "common/program.hpp"

namespace berth::apps::tuner {
namespace {

void add_launches(Json const& profile, RunProfile& run) {
  if (int const format = profile.at("format"); format != detail::profile::profile_format) {
    detail::fail("the program writes profiles of format ", format,
                 "; use the `berth` of the release that it links");
  }
  for (Json const& row : profile.at("launches")) {
    KernelProfile& kernel = run.kernels[{detail::from_unicode(row.at("label").get<std::string>()),
                                         detail::from_unicode(row.value("kernel", std::string()))}];
    kernel.calls += row.at("calls").get<double>();
    if (Json const& total = row.at("total_seconds"); !total.is_null()) {
      kernel.seconds += total.get<double>();
    }
    if (Json const& plan = row.at("plan"); !plan.is_null() && plan.at("delegated").get<bool>()) {
      kernel.delegated = true;
    }
  }
}

}  // namespace

std::string profile_into(std::string const& folder) {
  std::filesystem::create_directory(folder);
  return "summary=/dev/null,json=" + folder + "/%p.json";
}

RunProfile take_profiles(std::string const& folder) try {
  RunProfile run;
  std::set<int> ranks;
  for (auto const& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() != ".json") continue;
    Json const profile = Json::parse(std::ifstream(file.path()));
    add_launches(profile, run);
    ++run.processes;
    if (Json const& rank = profile.at("rank"); !rank.is_null()) ranks.insert(rank.get<int>());
  }
  std::filesystem::remove_all(folder);
  run.ranks = std::max(static_cast<int>(ranks.size()), 1);
  for (auto& [name, kernel] : run.kernels) {
    kernel.calls /= run.ranks;
    kernel.seconds /= run.ranks;
  }
  return run;
} catch (Json::exception const& error) {
  detail::fail("the program's profile cannot be read: ", detail::printable(error.what()));
}

}  // namespace berth::apps::tuner
