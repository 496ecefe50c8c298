#include "cli/inspect/gates.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <tuple>

#include <fmt/core.h>

#include <berth/core/error.hpp>
#include <berth/core/kernel_name.hpp>
#include <berth/core/type_name.hpp>

namespace berth::apps::inspector {
namespace {

/// The old occupancy is computed anew, so the baseline need not be for the same device or block.
void list_regressions(CompiledKernel const& old, Options const& options, RatedKernel& now) {
  now.in_baseline = true;
  auto const before = rate(old, options).occupancy;
  if (before && now.occupancy && now.occupancy->percent < before->percent) {
    now.regressions.push_back(fmt::format("occupancy {} -> {}", as_percent(before->percent),
                                          as_percent(now.occupancy->percent)));
  }
  auto const compare = [&](char const* what, int was, int is) {
    if (is > was) now.regressions.push_back(fmt::format("{} {} -> {}", what, was, is));
  };
  KernelFacts const& facts = now.kernel.facts;
  compare("registers", old.facts.registers, facts.registers);
  compare("bytes of shared memory", old.facts.static_shared, facts.static_shared);
  compare("bytes of local memory", old.facts.local_memory, facts.local_memory);
  compare("spilled registers", old.facts.spilled_registers.value_or(0),
          facts.spilled_registers.value_or(0));
}

/// Kernels with one name, form and architecture: overloads, or local kernels of several files.
struct Namesakes {
  std::vector<CompiledKernel const*> old;
  std::vector<RatedKernel*> now;
};

auto resources_of(CompiledKernel const& kernel) {
  KernelFacts const& facts = kernel.facts;
  return std::tuple(facts.registers, facts.spilled_registers, facts.local_memory,
                    facts.static_shared, facts.max_block_size, facts.scalar_registers);
}

/// Pairs those that did not change, and then the others, from the heaviest down.
void compare_by_resources(Namesakes group, Options const& options) {
  std::ranges::sort(group.old, std::greater(), [](auto* each) { return resources_of(*each); });
  std::ranges::sort(group.now, std::greater(),
                    [](auto* each) { return resources_of(each->kernel); });
  // Copies that were equal are one kernel of the baseline, so there may be more kernels now.
  CompiledKernel const* partner = group.old.front();
  for (RatedKernel* const each : group.now) {
    auto const same = std::ranges::find(group.old, resources_of(each->kernel),
                                        [](auto* old) { return resources_of(*old); });
    each->in_baseline = same != group.old.end();
    if (each->in_baseline) group.old.erase(same);
  }
  std::size_t next = 0;
  for (RatedKernel* const each : group.now) {
    if (each->in_baseline) continue;
    if (next < group.old.size()) partner = group.old[next++];
    list_regressions(*partner, options, *each);
  }
}

/// Tells overloads apart by their parameters. Those whose parameters changed are paired last.
void compare_namesakes(Namesakes const& group, Options const& options) {
  auto const signature = [](CompiledKernel const& kernel) {
    return detail::full_type_name(detail::without_file_id(kernel.symbol));
  };
  std::map<std::string, Namesakes> overloads;
  for (auto const* const each : group.old) overloads[signature(*each)].old.push_back(each);
  for (auto* const each : group.now) overloads[signature(each->kernel)].now.push_back(each);
  Namesakes changed;
  for (auto const& [key, overload] : overloads) {
    if (!overload.old.empty() && !overload.now.empty()) {
      compare_by_resources(overload, options);
    } else {
      changed.old.insert(changed.old.end(), overload.old.begin(), overload.old.end());
      changed.now.insert(changed.now.end(), overload.now.begin(), overload.now.end());
    }
  }
  if (!changed.old.empty()) compare_by_resources(changed, options);
}

}  // namespace

void check_limits(Options const& options, std::span<RatedKernel> kernels) {
  for (RatedKernel& each : kernels) {
    if (options.min_occupancy) {
      if (!each.occupancy) {
        detail::fail("--min-occupancy needs --device, since no known device has the architecture ",
                     detail::architecture_name(each.kernel));
      }
      if (each.occupancy->percent < *options.min_occupancy) {
        each.failures.push_back(fmt::format("occupancy {} is below {:g}%",
                                            as_percent(each.occupancy->percent),
                                            *options.min_occupancy));
      }
    }
    auto const [count, unit] = spills_of(each.kernel);
    if (options.max_spills && count > *options.max_spills) {
      each.failures.push_back(
          fmt::format("{} {} are more than {}", count, unit, *options.max_spills));
    }
    int const bytes = each.kernel.facts.local_memory;
    if (options.max_local_memory && bytes > *options.max_local_memory) {
      each.failures.push_back(fmt::format("{} bytes of local memory are more than {}", bytes,
                                          *options.max_local_memory));
    }
  }
}

void compare_with_baseline(std::span<CompiledKernel const> baseline, Options const& options,
                           std::span<RatedKernel> kernels) {
  // Neither the file nor the symbol identifies a kernel: a library's name has its version, and
  // nvcc's symbols for unnamed namespaces change from build to build.
  using Key = std::tuple<std::string_view, std::string_view, GpuVendor, int>;
  auto const key = [](CompiledKernel const& kernel) {
    return Key(kernel.name, kernel.form, kernel.vendor, kernel.architecture);
  };
  std::map<Key, Namesakes> groups;
  for (RatedKernel& each : kernels) groups[key(each.kernel)].now.push_back(&each);
  for (CompiledKernel const& each : baseline) {
    if (auto const group = groups.find(key(each)); group != groups.end()) {
      group->second.old.push_back(&each);
    }
  }
  for (auto const& [name, group] : groups) compare_namesakes(group, options);
  if (std::ranges::none_of(kernels, &RatedKernel::in_baseline)) {
    detail::fail("the baseline has none of these kernels for their architectures");
  }
}

}  // namespace berth::apps::inspector
