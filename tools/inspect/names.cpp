#include <map>
#include <optional>
#include <string_view>

#include <berth/core/error.hpp>
#include <berth/core/kernel_name.hpp>
#include <berth/core/type_name.hpp>
#include <berth/tools/inspect/names.hpp>
#include <berth/tools/inspect/vendor_tools.hpp>
#include <berth/tools/process/read_output.hpp>

namespace berth::detail {
namespace {

/// libstdc++ demangles no symbol of over 1,024 bytes, lest it run out of stack. A Kokkos kernel's
/// can be longer. In another process, that risk does no harm.
std::optional<std::vector<std::string>> external_demangler() {
  if (auto const found = find_in_path("c++filt")) return {{*found, "--no-recurse-limit"}};
  try {
    return {{find_llvm_tool("llvm-cxxfilt")}};
  } catch (Error const&) {
    return std::nullopt;
  }
}

/// Takes symbols for as long as they fit well within the system's limit on a command's length.
std::span<std::string const> first_batch(std::span<std::string const> symbols) {
  constexpr std::size_t most_bytes = 100'000;
  std::size_t count = 1;
  for (std::size_t bytes = symbols.front().size(); count < symbols.size(); ++count) {
    bytes += symbols[count].size();
    if (bytes > most_bytes) break;
  }
  return symbols.first(count);
}

/// A line for each symbol: the symbol itself where that fails.
std::vector<std::string> demangle_externally(std::span<std::string const> symbols) {
  auto const demangler = external_demangler();
  std::vector<std::string> all;
  while (demangler && !symbols.empty()) {
    auto const batch = first_batch(symbols);
    std::vector<std::string> command = *demangler;
    command.insert(command.end(), batch.begin(), batch.end());
    std::vector<std::string> lines;
    try {
      read_output(command, [&](std::string_view line) { lines.emplace_back(line); });
    } catch (Error const&) {
      lines.clear();  // The facts are worth having without the names.
    }
    if (lines.size() != batch.size()) lines.assign(batch.begin(), batch.end());
    all.insert(all.end(), lines.begin(), lines.end());
    symbols = symbols.subspan(batch.size());
  }
  all.insert(all.end(), symbols.begin(), symbols.end());
  return all;
}

}  // namespace

std::vector<std::string> name_kernels(std::span<CompiledKernel> kernels) {
  std::map<std::string_view, NameAndForm> names;  // A symbol recurs for each architecture.
  std::vector<std::string> refused;
  for (CompiledKernel const& each : kernels) {
    std::string_view const symbol = without_file_id(each.symbol);
    auto const [entry, is_new] = names.try_emplace(symbol);
    if (!is_new) continue;
    if (!symbol.starts_with("_Z")) {
      entry->second.name = readable_function_name(symbol);
    } else if (auto const signature = demangled(symbol)) {
      entry->second = kernel_name(*signature);
    } else {
      refused.emplace_back(symbol);
    }
  }

  int mangled = 0;
  if (!refused.empty()) {
    std::vector<std::string> const signatures = demangle_externally(refused);
    for (std::size_t i = 0; i < refused.size(); ++i) {
      names[refused[i]] = kernel_name(signatures[i]);
      mangled += signatures[i] == refused[i] ? 1 : 0;
    }
  }
  for (CompiledKernel& each : kernels) {
    NameAndForm const& found = names.at(without_file_id(each.symbol));
    each.name = found.name;
    each.form = found.form;
  }
  if (mangled == 0) return {};
  return {"has symbols that stay mangled (" + std::to_string(mangled) +
          "); long ones need c++filt or llvm-cxxfilt"};
}

}  // namespace berth::detail
