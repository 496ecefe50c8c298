// The profile for people: a table of times, the details of the longest launches, and advice.

#include <algorithm>

#include <berth/tools/profile/advice.hpp>
#include <berth/tools/profile/reports.hpp>
#include <berth/tools/profile/text.hpp>
#include <berth/tools/tune/cache/escape.hpp>

namespace berth::detail::profile {
namespace {

constexpr std::size_t most_table_rows = 100;
constexpr std::size_t most_detailed_rows = 10;
constexpr std::size_t most_findings = 20;

std::string cell(std::string const& text, std::size_t width = 10) {
  return std::string(width - std::min(text.size(), width - 1), ' ') + text;
}

std::string padded(std::string_view text, std::size_t width) {
  return std::string(text) + std::string(width - std::min(text.size(), width - 1), ' ');
}

std::string detail_line(std::string_view heading, std::string_view text) {
  return joined({"  ", padded(heading, 15), text, "\n"});
}

std::string remarks_on(Row const& row, Contents const& contents) {
  std::string text;
  auto const add = [&](std::string const& remark) {
    text += joined({text.empty() ? "  [" : ", ", remark});
  };
  if (row.is_region()) {
    add(time_text(std::max<Nanoseconds>(row.host - contents.host, 0)) + " outside launches");
    if (contents.device > 0) add(time_text(contents.device) + " on GPUs");
  }
  if (row.estimated()) add(std::to_string(row.times.samples()) + " timed");
  if (row.captured > 0) add(std::to_string(row.captured) + " captured");
  std::int64_t by_kokkos = 0;
  for (auto const& each : row.delegations) by_kokkos += each.second;
  if (by_kokkos > 0) add(std::to_string(by_kokkos) + " by Kokkos");
  if (row.failed > 0) add(std::to_string(row.failed) + " failed");
  return text.empty() ? text : text + "]";
}

/// The label comes last, since nothing tells how wide a terminal shows it.
std::string table_line(Row const& row, Contents const& contents, Nanoseconds wall) {
  constexpr std::size_t deepest_indent = 32;
  auto const timed = [&](std::string const& text) { return row.times.samples() > 0 ? text : "-"; };
  std::string line = cell(std::to_string(row.calls));
  line += cell(timed((row.estimated() ? "~" : "") + time_text(row.total())));
  line += cell(timed(percent_text(row.total(), wall)), 6);
  for (int const percent : {50, 95, 99, 100}) {
    line += cell(timed(time_text(row.times.percentile(percent))), 9);
  }
  std::string indent;
  for (Row const* up = row.parent; up != nullptr && indent.size() < deepest_indent;
       up = up->parent) {
    indent += "  ";
  }
  return joined({line, "  ", padded(row.is_region() ? "region" : space_text(row), 10), indent,
                 row.shown, remarks_on(row, contents), "\n"});
}

/// The longest rows and their regions, each below its region, and else in the order of their first
/// calls.
std::vector<Row const*> rows_of_table(Profile const& profile,
                                      std::vector<Row const*> const& longest) {
  std::vector<bool> shown(longest.size());
  for (std::size_t i = 0; i < std::min(longest.size(), most_table_rows); ++i) {
    for (Row const* row = longest[i]; row != nullptr; row = row->parent) shown[row->id] = true;
  }
  auto const lies_in = [](Row const* row, Row const* region) {
    while (row != nullptr && row != region) row = row->parent;
    return row == region;
  };
  std::vector<Row const*> ordered;
  for (Row const& row : profile.rows()) {
    if (!shown[row.id]) continue;
    auto place = ordered.end();
    while (place != ordered.begin() && !lies_in(place[-1], row.parent)) --place;
    ordered.insert(place, &row);
  }
  return ordered;
}

void write_times(Profile const& profile, std::vector<Row const*> const& longest, Sink sink) {
  sink("     calls     total share   median      p95      p99      max  space     label\n");
  std::vector<Contents> const contents = profile.contents();
  std::vector<Row const*> const rows = rows_of_table(profile, longest);
  for (Row const* const row : rows) {
    sink(table_line(*row, contents[row->id], profile.end - profile.start));
  }
  if (auto const left = std::ssize(longest) - std::ssize(rows); left > 0) {
    sink(joined({"The JSON has ", counted(left, "shorter row"), " more.\n"}));
  }
  if (profile.overflowed()) {
    sink("There were too many different labels, so the later ones share a row.\n");
  }
  if (profile.untraced > 0) {
    sink(joined({"The trace is full: it lacks the last ", std::to_string(profile.untraced),
                 " launches and regions.\n"}));
  }
}

void write_delegations(Profile const& profile, Sink sink) {
  Delegations all;
  std::int64_t launches = 0;
  std::int64_t delegated = 0;
  for (Row const& row : profile.rows()) {
    if (!row.is_region()) launches += row.calls;
    for (auto const& [reason, calls] : row.delegations) {
      all[reason] += calls;
      delegated += calls;
    }
  }
  if (all.empty()) return;
  sink(joined({"\nKokkos made ", std::to_string(delegated), " of the ", std::to_string(launches),
               " launches\n"}));
  for (auto const& [reason, calls] : all) {
    sink(joined({cell(std::to_string(calls)), "  since ", reason, "\n"}));
  }
}

void write_threads(Row const& row, Sink sink) {
  constexpr std::size_t per_line = 8;
  ThreadUse const& use = row.use;
  sink(detail_line("imbalance", with_decimals(use.balance.imbalance(), 2) +
                                    " (the busiest thread over the average one)"));
  if (use.merge > 0) {
    sink(detail_line("merge",
                     joined({time_text(use.merge), ", ", percent_text(use.merge, row.host)})));
  }
  for (std::size_t first = 0; first < use.threads.size(); first += per_line) {
    std::string numbers;
    std::string busy;
    std::string waiting;
    for (std::size_t i = first; i < std::min(first + per_line, use.threads.size()); ++i) {
      numbers += cell(std::to_string(i), 9);
      busy += cell(time_text(use.threads[i].busy), 9);
      waiting += cell(time_text(use.threads[i].waiting), 9);
    }
    sink(detail_line("thread", numbers));
    sink(detail_line("  busy", busy));
    sink(detail_line("  waiting", waiting));
  }
}

void write_details(Row const& row, Sink sink) {
  sink(joined({"\n", subject_text(row), " on ",
               row.plan ? printable(row.plan->device) : space_text(row), "\n"}));
  if (row.plan) {
    std::string const plan = plan_text(*row.plan);
    sink(std::string_view(plan).substr(plan.find('\n') + 1));
  }
  if (row.least_items != row.most_items) {
    sink(detail_line("all calls", joined({std::to_string(row.least_items), " to ",
                                          counted(row.most_items, "item")})));
  }
  for (HintTally const& hint : row.hints) {
    std::string const from =
        hint.rule.empty() ? "" : "(from the rule '" + printable(hint.rule) + "') ";
    sink(detail_line(hint.rule.empty() ? "property" : "run-time hint",
                     joined({printable(hint.property), hint.required ? " (required) " : " ", from,
                             to_string(hint.status), " in ", counted(hint.calls, "call"), ": ",
                             printable(hint.reason)})));
  }
  if (row.on_gpu()) sink(detail_line("on the host", time_text(row.host)));
  if (row.use.threads.size() > 1) write_threads(row, sink);
}

void write_advice(Profile const& profile, Sink sink) {
  std::vector<Finding> const findings = advise(profile);
  sink(findings.empty() ? "\nadvice: none\n" : "\nadvice\n");
  for (std::size_t i = 0; i < std::min(findings.size(), most_findings); ++i) {
    sink(joined({"  - ", findings[i].text, "\n"}));
  }
  if (findings.size() > most_findings) {
    sink(joined({"  The JSON has ", std::to_string(findings.size() - most_findings), " more.\n"}));
  }
}

}  // namespace

void write_summary(Profile const& profile, Sink sink) {
  sink(joined({"berth profile of ", printable(profile.program),
               profile.rank ? ", rank " + std::to_string(*profile.rank) : "", ": ",
               time_text(profile.end - profile.start), " in all\n"}));
  std::vector<Row const*> const longest = longest_first(profile);
  if (longest.empty()) {
    sink("Nothing was launched.\n");
    return;
  }
  write_times(profile, longest, sink);
  write_delegations(profile, sink);
  std::size_t detailed = 0;
  for (Row const* const row : longest) {
    if (!row->is_region() && row->calls > 0 && detailed++ < most_detailed_rows) {
      write_details(*row, sink);
    }
  }
  write_advice(profile, sink);
}

}  // namespace berth::detail::profile
