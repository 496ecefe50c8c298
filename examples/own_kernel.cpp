// Launches a __global__ function of one's own with a hint, and lets the tuner choose its block.

#include <iostream>

#include <berth/berth.hpp>

namespace {

#if defined(__CUDACC__) && BERTH_HAS_CUDA
using Gpu = berth::Cuda;
#else
using Gpu = berth::Hip;
#endif

/// Sums each cell with its neighbours in the row. A block keeps its rows in shared memory, with one
/// more cell at either end.
__global__ void blur(int const* input, int* output, int n, berth::BlockProbe probe) {
  if (berth::count_resident_block(probe)) return;
  extern __shared__ int rows[];
  auto const width = static_cast<int>(blockDim.x);
  auto const lane = static_cast<int>(threadIdx.x);
  int const x = static_cast<int>(blockIdx.x) * width + lane;
  auto const y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  int* const row = rows + std::size_t{threadIdx.y} * (blockDim.x + 2);
  for (int i = lane; i < width + 2; i += width) {
    int const from = x - lane + i - 1;
    row[i] = from >= 0 && from < n && y < n ? input[y * n + from] : 0;
  }
  __syncthreads();
  if (x < n && y < n) output[y * n + x] = row[lane] + row[lane + 1] + row[lane + 2];
}

}  // namespace

int main() try {
  Gpu const gpu;
  constexpr int n = 4096;
  constexpr std::size_t cells = std::size_t{n} * n;
  berth::Buffer<int, Gpu> const input(gpu, std::vector<int>(cells, 1));
  berth::Buffer<int, Gpu> output(gpu, cells);
  berth::BlockProbe const no_probe;

  // In place of blur<<<dim3(n / 32, n / 8), dim3(32, 8), bytes>>>(...).
  berth::GridPolicy const fixed(gpu, {n / 32, n / 8}, {32, 8}, sizeof(int) * 34 * 8);
  auto const quarter = berth::prefer(fixed, berth::DesiredOccupancy{25});
  berth::launch_kernel("blur", quarter, blur, input.data(), output.data(), n, no_probe);
  std::cout << berth::explain_kernel("blur", quarter, blur, input.data(), output.data(), n,
                                     no_probe);

  berth::BlockCounter counter(gpu);
  berth::launch_kernel("blur", quarter, blur, nullptr, nullptr, n, counter.probe());
  std::cout << counter.resident_blocks() << " blocks were resident\n";

  // This kernel works with any number of rows in a block, and the policy can say so.
  auto const shape = [](int threads) {
    int const rows = threads / 32;
    return berth::KernelShape({n / 32, (n + rows - 1) / rows}, {32, rows}, rows * 34 * 4);
  };
  berth::GridPolicy const any_block(gpu, shape, 256);
  auto const best =
      berth::tune_kernel("blur", any_block, blur, input.data(), output.data(), n, no_probe);
  std::cout << best;

  output.zero();
  berth::launch_kernel("blur", berth::prefer(any_block, best), blur, input.data(), output.data(), n,
                       no_probe);
  auto const result = output.to_host();
  std::cout << "The last row ends in " << result[cells - 2] << " and " << result[cells - 1] << '\n';
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
