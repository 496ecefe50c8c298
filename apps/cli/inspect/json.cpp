#include <iostream>

#include <nlohmann/json.hpp>

#include <berth/tools/tune/cache/escape.hpp>

#include "cli/inspect/report.hpp"
#include "common/program.hpp"

namespace berth::apps::inspector {
namespace {

Json count_or_null(int count) {
  return count > 0 ? Json(count) : Json();
}

Json occupancy_json(HighestOccupancy const& occupancy) {
  Json json{{"device", occupancy.device},
            {"percent", occupancy.percent},
            {"block_size", occupancy.block_size},
            {"limit", occupancy.limit},
            {"next_step", nullptr}};
  if (auto const step = occupancy.next_step) {
    json["next_step"] =
        Json{{"fewer_registers", step->fewer_registers}, {"percent", step->percent}};
  }
  return json;
}

Json kernel_json(RatedKernel const& rated, Options const& options) {
  CompiledKernel const& kernel = rated.kernel;
  KernelFacts const& facts = kernel.facts;
  Json json{
      {"name", detail::to_unicode(kernel.name)},
      {"form", detail::to_unicode(kernel.form)},
      {"symbol", detail::to_unicode(kernel.symbol)},
      {"file", kernel.file},
      {"target", detail::architecture_name(kernel)},
      {"registers", facts.registers},
      {"scalar_registers", count_or_null(facts.scalar_registers)},
      {"static_shared", facts.static_shared},
      {"local_memory", facts.local_memory},
      {"spilled_registers", facts.spilled_registers ? Json(*facts.spilled_registers) : Json()},
      {"max_block_size", count_or_null(facts.max_block_size)},
      {"occupancy", rated.occupancy ? occupancy_json(*rated.occupancy) : Json()},
      {"failures", rated.failures}};
  if (options.baseline) json["regressions"] = rated.in_baseline ? Json(rated.regressions) : Json();
  return json;
}

}  // namespace

void print_json(Report const& report, Options const& options) {
  Json json{{"format", json_format},
            {"passed", report.passed()},
            {"errors", report.errors},
            {"notes", report.notes},
            {"kernels", Json::array()}};
  for (RatedKernel const& each : report.kernels)
    json["kernels"].push_back(kernel_json(each, options));
  write_json(std::cout, json);
}

}  // namespace berth::apps::inspector
