// The report for people.

#include <algorithm>
#include <cstddef>
#include <ostream>
#include <span>

#include <fmt/format.h>

#include <berth/core/identity.hpp>
#include <berth/tools/tune/cache/escape.hpp>

#include "cli/tune/comparison.hpp"
#include "cli/tune/report.hpp"
#include "cli/tune/rows.hpp"

namespace berth::apps::tuner {
namespace {

std::string duration_cell(double seconds) {
  return seconds > 0 ? detail::as_duration(seconds) : "-";
}

std::string shown_name(KernelRow const& row) {
  auto const& [label, kernel] = row.name;
  return detail::printable(row.shares_label ? detail::name_with_kernel(label, kernel) : label);
}

std::size_t characters_in(std::string const& utf8) {
  auto const starts_one = [](unsigned char byte) { return (byte & 0xC0U) != 0x80; };
  return static_cast<std::size_t>(std::ranges::count_if(utf8, starts_one));
}

void print_kernels(std::ostream& out, Results const& results) {
  constexpr std::size_t most_rows = 50;
  constexpr std::size_t widest_name = 40;
  std::vector<KernelRow> const all = kernel_rows(results);
  auto const rows = std::span(all).first(std::min(all.size(), most_rows));
  auto const columns = std::span(all_configurations).subspan(results.has_kokkos ? 0 : 1);
  std::size_t width = std::string_view("kernel").size();
  for (KernelRow const& row : rows) {
    std::size_t const size = characters_in(shown_name(row));
    if (size <= widest_name) width = std::max(width, size);
  }

  out << "\nKernels: the time of all calls in one run"
      << (results.ranks > 1 ? fmt::format(", on the average of {} ranks", results.ranks) : "")
      << fmt::format("\n{:>7}{:>10}", "share", "calls");
  for (Configuration const each : columns) out << fmt::format("{:>11}", name_of(each));
  out << fmt::format("  {:{}}  choice\n", "kernel", width);
  for (KernelRow const& row : rows) {
    out << fmt::format("{:>6.1f}%{:>10.0f}", 100 * row.share, row.result.calls);
    for (Configuration const each : columns) {
      out << fmt::format("{:>11}", duration_cell(seconds_in(row.result, each)));
    }
    out << fmt::format("  {:{}}  {}\n", shown_name(row), width, row.choice);
  }
  if (all.size() > rows.size()) {
    out << fmt::format("  and {} more, which --json lists\n", all.size() - rows.size());
  }
}

std::string verdict_text(ProgramComparison const& comparison) {
  auto const& [median, lower, upper, confident] = comparison.speed_up;
  constexpr std::array words{"faster", "slower", "a tie", "too few runs to tell"};
  return fmt::format("{} against {}: {}, {:.2f} times the speed ({:.2f} to {:.2f})",
                     name_of(comparison.subject), name_of(comparison.baseline),
                     words.at(static_cast<std::size_t>(comparison.verdict)), median, lower, upper);
}

void print_program(std::ostream& out, Results const& results) {
  RunTimes const& times = results.program_times;
  if (times.empty()) return;
  std::size_t const rounds = times.begin()->second.size();
  out << fmt::format("\nWhole program: the median of {} fresh run{} each\n", rounds,
                     rounds == 1 ? "" : "s");
  for (auto const& [configuration, seconds] : times) {
    out << fmt::format("  {:9}", name_of(configuration)) << detail::summarise(seconds, 1) << '\n';
  }
  for (ProgramComparison const& each : compare_configurations(times)) {
    out << "  " << verdict_text(each) << '\n';
  }
}

}  // namespace

void print_table(std::ostream& out, Results const& results) {
  print_kernels(out, results);
  print_program(out, results);
  if (!results.notes.empty()) out << '\n';
  for (std::string const& note : results.notes) out << note << '\n';
  if (results.cache.empty()) {
    out << "\nNo tunings were saved.\n";
  } else {
    out << "\nThe tunings are saved in " << detail::printable(results.cache) << ". To use them:\n  "
        << results.use_line << '\n';
  }
}

}  // namespace berth::apps::tuner
