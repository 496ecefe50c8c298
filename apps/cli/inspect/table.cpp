#include <algorithm>
#include <cstddef>
#include <iostream>
#include <map>
#include <optional>

#include <fmt/format.h>

#include <berth/tools/tune/cache/escape.hpp>

#include "cli/inspect/report.hpp"

namespace berth::apps::inspector {
namespace {

using KernelList = std::vector<RatedKernel const*>;

std::string counted_kernels(std::size_t count) {
  return fmt::format("{} kernel{}", count, count == 1 ? "" : "s");
}

std::string count_or_dash(int count) {
  return count > 0 ? std::to_string(count) : "-";
}

std::string next_step_text(std::optional<RegisterStep> const& step) {
  return step ? fmt::format("-{}: {}", step->fewer_registers, as_percent(step->percent)) : "-";
}

/// The kernels of one file and architecture. The name comes last, since it has any length.
void print_kernel_table(KernelList const& kernels) {
  RatedKernel const& first = *kernels.front();
  bool const amd = first.kernel.vendor == GpuVendor::amd;
  std::cout << fmt::format("{}: {} for {}, {}\n", detail::printable(first.kernel.file),
                           counted_kernels(kernels.size()), detail::architecture_name(first.kernel),
                           first.occupancy ? fmt::format("on the {}", first.occupancy->device)
                                           : "which no known device has");
  constexpr std::string_view facts_row = "{:>9} {:>8} {:>7} {:>6}";
  constexpr std::string_view amd_row = " {:>7} {:>5}";
  constexpr std::string_view occupancy_row = " {:>9} {:>5}  {:<16} {:<12}";
  std::cout << fmt::format(facts_row, "registers", "shared B", "local B", "bounds")
            << (amd ? fmt::format(amd_row, "spilled", "SGPRs") : "")
            << (first.occupancy
                    ? fmt::format(occupancy_row, "occupancy", "block", "limit", "next step")
                    : "")
            << " kernel\n";
  for (RatedKernel const* const each : kernels) {
    KernelFacts const& facts = each->kernel.facts;
    std::cout << fmt::format(facts_row, facts.registers, facts.static_shared, facts.local_memory,
                             count_or_dash(facts.max_block_size));
    if (amd) {
      std::cout << fmt::format(amd_row, facts.spilled_registers.value_or(0),
                               facts.scalar_registers);
    }
    if (auto const& occupancy = each->occupancy) {
      std::cout << fmt::format(occupancy_row, as_percent(occupancy->percent), occupancy->block_size,
                               occupancy->limit, next_step_text(occupancy->next_step));
    }
    std::cout << ' ' << detail::printable(title_of(each->kernel)) << '\n';
  }
}

std::string title_with_target(RatedKernel const& rated) {
  return fmt::format("{}, {}", detail::printable(title_of(rated.kernel)),
                     detail::architecture_name(rated.kernel));
}

void print_findings(char const* heading, Report const& report,
                    std::vector<std::string> RatedKernel::* findings) {
  auto const found = [&](RatedKernel const& each) { return !(each.*findings).empty(); };
  std::cout << fmt::format("\n{}: {} of {}\n", heading,
                           std::ranges::count_if(report.kernels, found),
                           counted_kernels(report.kernels.size()));
  for (RatedKernel const& each : report.kernels) {
    if (!found(each)) continue;
    std::cout << fmt::format("  {}: {}\n", title_with_target(each),
                             fmt::join(each.*findings, "; "));
  }
}

void print_new_kernels(Report const& report) {
  if (std::ranges::all_of(report.kernels, &RatedKernel::in_baseline)) return;
  std::cout << "\nNot in the baseline:\n";
  for (RatedKernel const& each : report.kernels) {
    if (!each.in_baseline) std::cout << "  " << title_with_target(each) << '\n';
  }
}

}  // namespace

void print_text(Report const& report, Options const& options) {
  std::map<std::tuple<std::string_view, GpuVendor, int>, KernelList> tables;
  for (RatedKernel const& each : report.kernels) {
    tables[{each.kernel.file, each.kernel.vendor, each.kernel.architecture}].push_back(&each);
  }
  char const* separator = "";
  for (auto const& [key, kernels] : tables) {
    std::cout << separator;
    print_kernel_table(kernels);
    separator = "\n";
  }
  if (options.baseline) {
    print_new_kernels(report);
    print_findings("Worse than the baseline", report, &RatedKernel::regressions);
  }
  if (options.min_occupancy || options.max_spills || options.max_local_memory) {
    print_findings("Beyond the limits", report, &RatedKernel::failures);
  }
}

}  // namespace berth::apps::inspector
