#include "cli/inspect/baseline.hpp"

#include <cmath>
#include <filesystem>
#include <fstream>
#include <iterator>

#include <nlohmann/json.hpp>

#include <berth/core/device/amd_architectures.hpp>
#include <berth/tools/inspect/tool_output.hpp>
#include <berth/tools/text/decode.hpp>
#include <berth/tools/tune/cache/descriptor.hpp>
#include <berth/tools/tune/cache/escape.hpp>

#include "cli/inspect/report.hpp"
#include "common/program.hpp"

namespace berth::apps::inspector {
namespace {

Json parse_baseline(std::string const& path) {
  if (std::filesystem::is_directory(path)) detail::fail("it is a folder");
  std::ifstream file(path, std::ios::binary);
  if (!file) detail::fail_call("it cannot be read");
  std::string const text = detail::decode_text({std::istreambuf_iterator<char>(file), {}});
  if (text.empty()) detail::fail("it is empty");
  try {
    return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (Json::exception const& error) {
    detail::fail("it is not JSON: ", detail::printable(detail::text_after(error.what(), "] ")));
  }
}

Json const& required_field(Json const& object, char const* name) {
  if (!object.contains(name)) detail::fail("'", name, "' is missing");
  return object[name];
}

std::string text_field(Json const& object, char const* name) {
  Json const& value = required_field(object, name);
  if (!value.is_string()) detail::fail("'", name, "' is not a text");
  return detail::from_unicode(value.get_ref<std::string const&>());
}

int count_field(Json const& object, char const* name) {
  Json const& value = required_field(object, name);
  double const count = value.is_number() ? value.get<double>() : -1;
  if (count < 0 || count > 1e9 || count != std::floor(count)) {
    detail::fail("'", name, "' is not a count");
  }
  return static_cast<int>(count);
}

/// Some programs leave a null field out when they save JSON.
std::optional<int> optional_count_field(Json const& object, char const* name) {
  if (!object.contains(name) || object[name].is_null()) return std::nullopt;
  return count_field(object, name);
}

CompiledKernel baseline_kernel(Json const& entry) {
  CompiledKernel kernel{
      .name = text_field(entry, "name"),
      .form = text_field(entry, "form"),
      .symbol = text_field(entry, "symbol"),
      .facts = {.registers = count_field(entry, "registers"),
                .static_shared = count_field(entry, "static_shared"),
                .max_block_size = optional_count_field(entry, "max_block_size").value_or(0),
                .scalar_registers = optional_count_field(entry, "scalar_registers").value_or(0),
                .local_memory = count_field(entry, "local_memory"),
                .spilled_registers = optional_count_field(entry, "spilled_registers")}};
  std::string const target = text_field(entry, "target");
  if (target.starts_with("sm_")) {
    kernel.architecture = detail::leading_number(detail::text_after(target, "sm_")).value_or(0);
  } else {
    kernel.vendor = GpuVendor::amd;
    kernel.architecture = detail::gfx_number(target);
  }
  if (kernel.architecture == 0) detail::fail("'target' is not such as sm_90 or gfx90a");
  return kernel;
}

}  // namespace

std::vector<CompiledKernel> read_baseline(std::string const& path) try {
  Json const report = parse_baseline(path);
  if (!report.contains("format") || !report.contains("kernels") || !report["kernels"].is_array()) {
    detail::fail("it is not what `berth inspect --json` prints");
  }
  if (int const format = count_field(report, "format"); format != json_format) {
    detail::fail("it has format ", format, ", and this Berth reads format ", json_format);
  }
  std::vector<CompiledKernel> kernels;
  for (Json const& entry : report["kernels"]) {
    try {
      kernels.push_back(baseline_kernel(entry));
    } catch (Error const& error) {
      detail::fail("kernel ", kernels.size() + 1, ": ", error.what());
    }
  }
  return kernels;
} catch (std::runtime_error const& error) {
  detail::fail("the baseline '", detail::printable(path), "': ", error.what());
}

}  // namespace berth::apps::inspector
