#include <iomanip>
#include <locale>
#include <ostream>
#include <sstream>

#include <berth/core/plan.hpp>

namespace berth {
namespace {

std::ostream& row(std::ostream& out, std::string_view heading) {
  return out << "  " << std::left << std::setw(15) << heading;
}

std::string blocks(std::int64_t count) {
  return std::to_string(count) + (count == 1 ? " block" : " blocks");
}

/// Such as " (32 x 8)"; nothing if it has one dimension.
std::string sides(Dim3 const& size) {
  if (size.y <= 1 && size.z <= 1) return {};
  return " (" + std::to_string(size.x) + " x " + std::to_string(size.y) +
         (size.z > 1 ? " x " + std::to_string(size.z) : "") + ")";
}

void print_schedule(std::ostream& out, LaunchPlan const& plan) {
  bool const teams = plan.request.teams;
  row(out, "schedule");
  if (plan.chunk > 0) {
    out << "dynamic, " << (teams ? "teams" : "items") << " per ticket: " << plan.chunk;
  } else if (plan.on_host()) {
    out << "static";
  } else {
    out << "static, " << (teams ? "teams per block: " : "items per thread: ")
        << plan.items_per_thread;
  }
  out << '\n';
}

void print_pattern(std::ostream& out, LaunchPlan const& plan) {
  LaunchRequest const& request = plan.request;
  row(out, "pattern") << to_string(request.pattern) << ", " << (request.array ? "arrays" : "values")
                      << " of " << request.value_bytes << " B";
  if (plan.tile > 0) out << ", in tiles of " << plan.tile;
  out << '\n';
  if (detail::ArrayPlan const& arrays = plan.arrays; arrays.in_shared) {
    row(out, "arrays") << arrays.warps * arrays.lanes << " a block, in shared memory\n";
  } else if (arrays.blocks > 0) {
    row(out, "arrays") << plan.partials << ", in temporary memory\n";
  }
  row(out, "temporary") << plan.temporary_bytes << " B\n";
}

void print_additions(std::ostream& out, LaunchPlan const& plan) {
  ScatterPlan const& scatter = plan.scatter;
  std::string_view const unstated = scatter.counted > 0 ? "counted" : "assumed";
  row(out, "additions") << scatter.additions << " an item, "
                        << (plan.request.additions_per_item > 0 ? "stated" : unstated) << '\n';
  if (scatter.provisional) {
    row(out, "provisional") << "the launch looks at what its first items add, and plans again\n";
  } else if (scatter.counted > 0) {
    row(out, "planned") << "after one thread had run the first " << scatter.counted << '\n';
  }
}

void print_scatter(std::ostream& out, LaunchPlan const& plan) {
  ScatterPlan const& scatter = plan.scatter;
  row(out, "target") << plan.request.scatter.size << " values of "
                     << plan.request.scatter.value_bytes << " B";
  if (scatter.parts > 1) out << ", in " << scatter.parts << " parts";
  out << '\n';
  if (scatter.additions > 0) print_additions(out, plan);
  row(out, "method") << detail::name_of(scatter.method) << ": " << scatter.reason << '\n';
  if (scatter.copies > 0) {
    row(out, "copies") << scatter.copies;
    if (scatter.pages > 0) out << ", each of " << scatter.pages << " pages at a time";
    if (scatter.held_sums > 0) out << ", each of the first " << scatter.held_sums << " numbers";
    out << '\n';
  }
  if (scatter.passes > 1) row(out, "passes") << scatter.passes << " over the items\n";
  row(out, "temporary") << plan.temporary_bytes << " B\n";
}

void print_carveout(std::ostream& out, LaunchPlan const& plan) {
  constexpr int kib = 1024;
  if (plan.carveout_percent == default_carveout) {
    row(out, "carveout") << "the driver's choice, at least " << plan.carveout / kib << " KiB\n";
    row(out, "L1 left") << "at most " << plan.l1_left / kib << " KiB\n";
  } else {
    row(out, "carveout") << plan.carveout_percent << "%, which gives " << plan.carveout / kib
                         << " KiB\n";
    row(out, "L1 left") << plan.l1_left / kib << " KiB\n";
  }
}

void print_gpu_rows(std::ostream& out, LaunchPlan const& plan) {
  row(out, "grid") << blocks(plan.grid_size) << sides(plan.grid)
                   << (plan.capped_grid ? " (capped)\n" : "\n");
  row(out, "block") << plan.block_size << " threads" << sides(plan.block) << ", "
                    << plan.kernel.registers << " registers each";
  if (plan.vendor == GpuVendor::amd && plan.kernel.scalar_registers > 0) {
    out << ", " << plan.kernel.scalar_registers << " scalar registers a warp";
  }
  out << '\n';
  if (plan.kernel.local_memory > 0 || plan.kernel.spilled_registers > 0) {
    row(out, "local memory") << plan.kernel.local_memory << " B a thread";
    if (auto const spilled = plan.kernel.spilled_registers) {
      out << "; spilled registers: " << *spilled;
    }
    out << '\n';
  }
  row(out, "shared memory") << plan.kernel.static_shared << " B static + "
                            << plan.dynamic_shared - plan.padding << " B dynamic + " << plan.padding
                            << " B padding\n";
  if (detail::has_carveout(plan.vendor)) print_carveout(out, plan);
  row(out, "occupancy") << plan.predicted_occupancy() << "% predicted";
  if (plan.limit == Limit::too_few_items) out << ", " << plan.occupancy() << "% with enough items";
  if (plan.request.occupancy_percent) out << ", " << *plan.request.occupancy_percent << "% asked";
  out << '\n';
  row(out, "resident") << plan.resident_warps << " of " << plan.max_warps
                       << " warps per multiprocessor, in " << blocks(plan.resident_blocks) << '\n';
  row(out, "limited by") << plan.limit << '\n';
  if (plan.overlap) row(out, "overlap") << "with the end of the previous kernel\n";
}

void print_own(std::ostream& out, LaunchPlan const& plan) {
  if (plan.request.teams) {
    row(out, "teams") << plan.request.items << " of size " << plan.team_size << ", vector length "
                      << plan.request.vector_length << '\n';
    if (auto const bytes = detail::level1_bytes(plan.request, plan.team_size); bytes > 0) {
      row(out, "level 1") << bytes << " B of scratch per team\n";
    }
  } else {
    row(out, "items") << plan.request.items << '\n';
  }
  if (plan.request.pattern != Pattern::loop) print_pattern(out, plan);
  if (plan.request.scatter.value_bytes > 0) print_scatter(out, plan);
  print_schedule(out, plan);
  if (plan.on_host()) {
    row(out, "threads") << plan.threads << '\n';
    if (plan.request.teams) row(out, "scratch") << plan.dynamic_shared << " B per team\n";
  } else {
    print_gpu_rows(out, plan);
  }
}

void print_delegated(std::ostream& out, LaunchPlan const& plan) {
  LaunchRequest const& request = plan.request;
  row(out, "delegated") << "to Kokkos, since " << plan.delegation << '\n';
  row(out, request.teams ? "teams" : "items") << request.items;
  if (plan.team_size > 0) out << " of size " << plan.team_size;
  out << '\n';
  if (request.pattern != Pattern::loop) row(out, "pattern") << to_string(request.pattern) << '\n';
  if (request.scatter.value_bytes > 0) print_scatter(out, plan);
  if (plan.on_host()) {
    print_schedule(out, plan);
    row(out, "threads") << plan.threads << '\n';
  } else if (plan.delegated_occupancy) {
    row(out, "occupancy") << *plan.delegated_occupancy << "% asked of Kokkos\n";
  }
}

}  // namespace

std::string_view to_string(Status status) {
  switch (status) {
    case Status::honoured: return "honoured";
    case Status::clamped: return "clamped";
    case Status::delegated: return "delegated";
    case Status::ignored: break;
  }
  return "ignored";
}

std::string_view to_string(Limit limit) {
  switch (limit) {
    case Limit::registers: return "registers";
    case Limit::shared_memory: return "shared memory";
    case Limit::warps: return "warps";
    case Limit::blocks: return "blocks";
    case Limit::too_few_items: return "too few items";
    case Limit::hint: return "occupancy hint";
    case Limit::temporary_memory: return "temporary memory";
    case Limit::scalar_registers: return "scalar registers";
    case Limit::none: break;
  }
  return "nothing";
}

std::string_view to_string(Pattern pattern) {
  switch (pattern) {
    case Pattern::reduce: return "reduce";
    case Pattern::scan: return "scan";
    case Pattern::loop: break;
  }
  return "loop";
}

std::ostream& operator<<(std::ostream& out, Status status) {
  return out << to_string(status);
}

std::ostream& operator<<(std::ostream& out, Limit limit) {
  return out << to_string(limit);
}

std::ostream& operator<<(std::ostream& out, Outcome const& outcome) {
  out << outcome.property << (outcome.required ? " (required) " : " ");
  if (!outcome.rule.empty()) out << "(from the rule '" << outcome.rule << "') ";
  return out << outcome.status << ": " << outcome.reason;
}

std::ostream& operator<<(std::ostream& out, LaunchPlan const& plan) {
  std::ostringstream text;  // So that the caller's stream keeps its flags.
  text.imbue(std::locale::classic());
  text << std::fixed << std::setprecision(1) << "launch ";
  if (!plan.name().empty()) text << '\'' << plan.name() << "' ";
  text << "on " << plan.device << '\n';
  if (plan.delegated()) {
    print_delegated(text, plan);
  } else if (plan.request.own.block) {
    print_gpu_rows(text, plan);
  } else {
    print_own(text, plan);
  }
  if (!plan.variant.empty() && !plan.delegated()) row(text, "variant") << plan.variant << '\n';
  for (auto const& outcome : plan.outcomes) {
    row(text, outcome.rule.empty() ? "property" : "run-time hint") << outcome << '\n';
  }
  return out << text.str();
}

}  // namespace berth
