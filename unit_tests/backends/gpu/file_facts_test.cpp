// Holds the facts that `compiled_kernels` reads from this program against the CUDA runtime's.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <cuda_runtime.h>

#include "support/spaces.hpp"

namespace {

struct RegisteredKernel {
  void const* function;
  char const* symbol;
};

std::vector<RegisteredKernel>& registered_kernels() {
  static std::vector<RegisteredKernel> kernels;
  return kernels;
}

}  // namespace

// The linker redirects here the call that nvcc's code makes for each kernel as the program starts.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void __real___cudaRegisterFunction(void**, char const*, char*, char const*, int, void*,
                                              void*, void*, void*, int*);

extern "C" void __wrap___cudaRegisterFunction(void** binary, char const* function, char* name,
                                              char const* symbol, int threads, void* thread,
                                              void* block, void* block_size, void* grid_size,
                                              int* warp_size) {
  registered_kernels().push_back({function, symbol});
  __real___cudaRegisterFunction(binary, function, name, symbol, threads, thread, block, block_size,
                                grid_size, warp_size);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace berth::test {
namespace {

using FileFacts = OnSpace<Cuda>;

TEST_F(FileFacts, EqualTheRuntimesForEveryKernelOfTheTests) {
  DeviceFacts const& device = Cuda{}.facts();
  std::multimap<std::string, KernelFacts> read;
  auto const program = std::filesystem::read_symlink("/proc/self/exe");
  for (CompiledKernel kernel : detail::kernels_for(device, compiled_kernels(program))) {
    kernel.facts.max_block_size = detail::largest_block(device, kernel.facts);
    read.emplace(kernel.symbol, kernel.facts);
  }

  ASSERT_GT(registered_kernels().size(), 100U);
  for (auto const& [function, symbol] : registered_kernels()) {
    KernelFacts const reported = detail::cuda_runtime().read_kernel({function, false}, device);
    auto const [first, last] = read.equal_range(symbol);
    ASSERT_NE(first, last) << symbol << " was not read";
    auto const fields = [](KernelFacts const& facts) {
      return std::array{facts.registers, facts.static_shared, facts.max_block_size,
                        facts.compiled_for, facts.local_memory};
    };
    // Two files can have their own copies of a template's kernel.
    std::vector<decltype(fields(reported))> copies;
    for (auto each = first; each != last; ++each) copies.push_back(fields(each->second));
    EXPECT_THAT(copies, ::testing::Contains(fields(reported))) << symbol;
  }
  RecordProperty("kernels", static_cast<int>(registered_kernels().size()));
}

}  // namespace
}  // namespace berth::test
