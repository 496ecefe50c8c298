#include "cli/inspect/command.hpp"

#include <algorithm>
#include <iostream>
#include <tuple>
#include <utility>

#include <berth/core/error.hpp>
#include <berth/core/support/glob.hpp>
#include <berth/tools/inspect/binary.hpp>
#include <berth/tools/tune/cache/escape.hpp>

#include "cli/inspect/baseline.hpp"
#include "cli/inspect/gates.hpp"
#include "cli/inspect/report.hpp"

namespace berth::apps::inspector {
namespace {

/// Goes on after a file that cannot be read, so that one run shows all that is wrong.
std::vector<CompiledKernel> read_files(Options const& options, Report& report) {
  std::vector<CompiledKernel> kernels;
  for (std::string const& file : options.files) {
    try {
      detail::BinaryContents const contents = detail::read_binary(file, options.device);
      kernels.insert(kernels.end(), contents.kernels.begin(), contents.kernels.end());
      for (std::string const& note : contents.notes) {
        report.notes.push_back(detail::printable(file) + ": " + note);
        std::cerr << "berth: note: " << report.notes.back() << '\n';
      }
    } catch (Error const& error) {
      report.errors.emplace_back(error.what());
      std::cerr << "berth: " << error.what() << '\n';
    }
  }
  return detail::without_copies(kernels);
}

bool glob_selects(std::string const& glob, CompiledKernel const& kernel) {
  return detail::glob_matches(glob, kernel.name) || detail::glob_matches(glob, title_of(kernel)) ||
         detail::glob_matches(glob, kernel.symbol);
}

/// A glob that matches nothing is an error, since a gate would else pass once a kernel is renamed.
void apply_filters(Options const& options, std::vector<CompiledKernel>& kernels) {
  for (std::string const& glob : options.kernels) {
    if (std::ranges::none_of(kernels, [&](auto const& each) { return glob_selects(glob, each); })) {
      detail::fail("no kernel matches '", detail::printable(glob),
                   "'; a glob must match a whole name, as '*spread*' does");
    }
  }
  std::erase_if(kernels, [&](CompiledKernel const& kernel) {
    auto const selects = [&](std::string const& glob) { return glob_selects(glob, kernel); };
    return (!options.kernels.empty() && std::ranges::none_of(options.kernels, selects)) ||
           std::ranges::any_of(options.excluded, selects);
  });
  if (kernels.empty()) detail::fail("--exclude leaves no kernel");
}

/// The worst come first.
void sort_kernels(std::string const& column, std::vector<RatedKernel>& kernels) {
  std::ranges::stable_sort(kernels, {}, [](RatedKernel const& each) {
    return std::tie(each.kernel.name, each.kernel.form, each.kernel.architecture);
  });
  if (column == "name") return;
  std::ranges::stable_sort(kernels, {}, [&](RatedKernel const& each) -> double {
    if (column == "registers") return -each.kernel.facts.registers;
    if (column == "spills") return -spills_of(each.kernel).count;
    constexpr double after_all_known = 101;
    return each.occupancy ? each.occupancy->percent : after_all_known;
  });
}

}  // namespace

int inspect_files(Options const& options, bool json) {
  // A mistake in the baseline shows before the files are read, which can take long.
  std::vector<CompiledKernel> const baseline =
      options.baseline ? read_baseline(*options.baseline) : std::vector<CompiledKernel>();
  Report report;
  std::vector<CompiledKernel> kernels = read_files(options, report);
  if (kernels.empty()) return 1;
  apply_filters(options, kernels);

  for (CompiledKernel& each : kernels) report.kernels.push_back(rate(std::move(each), options));
  sort_kernels(options.sort, report.kernels);
  check_limits(options, report.kernels);
  if (options.baseline) compare_with_baseline(baseline, options, report.kernels);

  if (json) {
    print_json(report, options);
  } else {
    print_text(report, options);
  }
  return report.passed() ? 0 : 1;
}

}  // namespace berth::apps::inspector
