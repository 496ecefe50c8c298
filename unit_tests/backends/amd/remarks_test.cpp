// Holds the AMD residency model against the waves per SIMD that clang reports for compiled kernels.
//
// The two differ in three ways, and the test allows no other:
// - Clang does not know of dynamic LDS, so the kernels have none.
// - Clang does not round LDS and scalar registers up to the granules in which they are given out.
// - Clang does not round the waves that registers allow down to whole workgroups.

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <ostream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <unistd.h>

#include <berth/core/device/known_devices.hpp>
#include <berth/core/device/residency.hpp>

namespace berth::test {
namespace {

#ifdef BERTH_TEST_CLANG
constexpr std::string_view clang = BERTH_TEST_CLANG;
#else
constexpr std::string_view clang;
#endif

enum class Accumulators : std::uint8_t { none, own_file, unified };

struct Target {
  std::string_view name;
  int lanes = 64;
  Accumulators accumulators = Accumulators::none;
  int mixes = 50;  ///< How many kernels draw on every resource at once.

  friend std::ostream& operator<<(std::ostream& out, Target const& target) {
    return out << target.name << '_' << target.lanes;
  }
};

struct Usage {
  int block_size = 64;
  int vgprs = 1;
  int agprs = 0;
  int sgprs = 0;
  int lds = 0;
  int waves_per_simd = 0;  ///< By clang.

  friend std::ostream& operator<<(std::ostream& out, Usage const& usage) {
    return out << usage.block_size << " threads, " << usage.vgprs << " VGPRs, " << usage.agprs
               << " AGPRs, " << usage.sgprs << " SGPRs, " << usage.lds << " B of LDS, "
               << usage.waves_per_simd << " waves per SIMD by clang";
  }
};

KernelFacts facts_of(Target const& target, Usage const& usage) {
  bool const unified = target.accumulators == Accumulators::unified && usage.agprs > 0;
  return {.registers = unified ? detail::round_up(usage.vgprs, 4) + usage.agprs
                               : std::max(usage.vgprs, usage.agprs),
          .static_shared = usage.lds,
          .scalar_registers = usage.sgprs};
}

/// Both sides of each step in a single resource, and then seeded mixes of all.
std::vector<Usage> sweep(Target const& target, DeviceFacts const& device) {
  bool const has_agprs = target.accumulators != Accumulators::none;
  std::vector<Usage> kernels;
  for (int count = 4; count <= 256; count += 4) {
    kernels.push_back({.vgprs = count - 3});
    kernels.push_back({.vgprs = count});
    if (has_agprs) kernels.push_back({.vgprs = 253, .agprs = count - 3});
  }
  for (int count = 72; count <= 100; ++count) kernels.push_back({.sgprs = count});
  for (int size = 32; size <= 1024; size += 32) kernels.push_back({.block_size = size});
  for (int blocks = 1; blocks <= 16; ++blocks) {
    int const share = 65'536 / blocks;
    for (int const lds : {share, share + 1}) kernels.push_back({.block_size = 256, .lds = lds});
  }

  std::mt19937 random(2026);
  auto const up_to = [&](int most) {
    return 1 + static_cast<int>(random() % static_cast<unsigned>(most));
  };
  auto const often_small = [&](int most) { return up_to(most >> (up_to(4) - 1)); };
  for (int i = 0; i < target.mixes; ++i) {
    kernels.push_back({.block_size = often_small(1024),
                       .vgprs = often_small(256),
                       .agprs = has_agprs && i % 2 == 0 ? often_small(256) : 0,
                       .sgprs = 60 + up_to(40),
                       .lds = i % 3 == 0 ? 0 : often_small(32'768)});
  }

  // Clang would spill registers to make such a block fit, which it cannot do with named ones.
  std::erase_if(kernels, [&](Usage const& usage) {
    return usage.lds > device.max_shared_per_block ||
           resident_blocks(device, facts_of(target, usage), {usage.block_size}) == 0;
  });
  return kernels;
}

/// A kernel takes all registers up to the highest that it claims to overwrite.
void write_kernel(std::ostream& out, std::size_t number, Usage const& usage) {
  out << "extern \"C\" __attribute__((global, amdgpu_flat_work_group_size(1, " << usage.block_size
      << "))) void kernel" << number << "() {\n";
  if (usage.lds > 0) {
    out << "  __attribute__((shared)) char lds[" << usage.lds << "];\n"
        << R"(  asm volatile("" :: "v"((unsigned)(unsigned long)lds));)" << '\n';
  }
  out << R"(  asm volatile("" ::: "v)" << usage.vgprs - 1 << '"';
  if (usage.agprs > 0) out << ", \"a" << usage.agprs - 1 << '"';
  if (usage.sgprs > 0) out << ", \"s" << usage.sgprs - 1 << '"';
  out << ");\n}\n";
}

std::string output_of(std::string const& command) {
  FILE* const pipe = popen((command + " 2>&1").c_str(), "r");
  if (pipe == nullptr) throw Error("cannot run " + command);
  std::string output;
  std::array<char, 4096> buffer{};
  while (std::fgets(buffer.data(), buffer.size(), pipe) != nullptr) output += buffer.data();
  EXPECT_EQ(pclose(pipe), 0) << command << '\n' << output.substr(0, 2000);
  return output;
}

std::string remarks_on(Target const& target, std::vector<Usage> const& kernels) {
  std::string const path = ::testing::TempDir() + "berth_sweep_" + std::to_string(getpid());
  std::ofstream source(path);
  for (std::size_t i = 0; i < kernels.size(); ++i) write_kernel(source, i, kernels[i]);
  source.close();
  if (!source) throw Error("cannot write " + path);

  std::ostringstream command;
  command << '\'' << clang << "' -x hip --cuda-device-only -nogpuinc -nogpulib -O1 -S -o /dev/null"
          << " -Rpass-analysis=kernel-resource-usage -fno-caret-diagnostics --offload-arch="
          << target.name << (target.lanes == 64 ? " -mwavefrontsize64 '" : " '") << path << '\'';
  std::string remarks = output_of(command.str());
  EXPECT_EQ(std::remove(path.c_str()), 0);
  return remarks;
}

/// Replaces what each kernel asked for by what clang says that it got.
void read_remarks(std::string const& remarks, std::vector<Usage>& kernels) {
  std::istringstream lines(remarks);
  Usage* current = nullptr;
  for (std::string line; std::getline(lines, line);) {
    auto const read = [&](std::string_view key, int& value) {
      auto const at = line.find(key);
      if (at != std::string::npos) value = std::stoi(line.substr(at + key.size()));
      return at != std::string::npos;
    };
    if (int number = 0; read("Function Name: kernel", number)) {
      current = &kernels.at(static_cast<std::size_t>(number));
    }
    if (current == nullptr) continue;
    read(" VGPRs: ", current->vgprs);
    read(" AGPRs: ", current->agprs);
    read(" SGPRs: ", current->sgprs);
    read("LDS Size [bytes/block]: ", current->lds);
    read("Occupancy [waves/SIMD]: ", current->waves_per_simd);
  }
}

/// The device as clang sees it, where LDS and scalar registers come one at a time.
DeviceFacts without_granules(DeviceFacts device, int sgprs) {
  device.shared_granularity = 1;
  if (sgprs > 0) {
    device.scalar_registers = device.scalar_registers * detail::round_up(sgprs, 16) / sgprs;
  }
  return device;
}

class ClangRemarks : public ::testing::TestWithParam<Target> {};

TEST_P(ClangRemarks, AgreeWithTheResidencyModel) {
  if (clang.empty()) GTEST_SKIP() << "clang++-19 is not installed";
  Target const& target = GetParam();
  DeviceFacts const device = detail::amd_device("posed", target.name, 1, target.lanes);
  std::vector<Usage> kernels = sweep(target, device);
  read_remarks(remarks_on(target, kernels), kernels);

  int equal = 0;
  for (Usage const& usage : kernels) {
    ASSERT_GT(usage.waves_per_simd, 0) << "no remark for " << usage;
    KernelFacts const kernel = facts_of(target, usage);
    int const per_block = detail::divide_up(usage.block_size, target.lanes);
    int const waves = per_block * resident_blocks(device, kernel, {usage.block_size});
    int const ungrained = per_block * resident_blocks(without_granules(device, usage.sgprs), kernel,
                                                      {usage.block_size});
    int const in_whole_blocks = 4 * usage.waves_per_simd / per_block * per_block;
    EXPECT_TRUE(detail::divide_up(ungrained, 4) == usage.waves_per_simd ||
                ungrained == in_whole_blocks)
        << ungrained << " waves on four SIMDs for " << usage;
    EXPECT_LE(waves, ungrained) << usage;
    equal += detail::divide_up(waves, 4) == usage.waves_per_simd ? 1 : 0;
  }
  RecordProperty("kernels", static_cast<int>(kernels.size()));
  RecordProperty("equal", equal);
  EXPECT_GT(equal, 200);
}

INSTANTIATE_TEST_SUITE_P(Amd, ClangRemarks,
                         ::testing::Values(Target{"gfx90a", 64, Accumulators::unified, 400},
                                           Target{"gfx942", 64, Accumulators::unified, 400},
                                           Target{"gfx1100", 32, Accumulators::none, 400},
                                           Target{"gfx1100", 64}, Target{"gfx906"},
                                           Target{"gfx908", 64, Accumulators::own_file},
                                           Target{"gfx1010", 32}, Target{"gfx1030", 32},
                                           Target{"gfx1102", 32}, Target{"gfx1151", 32},
                                           Target{"gfx1200", 32}),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace berth::test
