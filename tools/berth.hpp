// Berth's launch layer. <berth/neighbors.hpp> adds the neighbour search, <berth/spread.hpp>
// spreading, <berth/histogram.hpp> gradient histograms, and <berth/matchers.hpp> the GoogleTest
// matchers.
#pragma once

#include <berth/backends/gpu/block_counter.hpp>
#include <berth/backends/memory/buffer.hpp>
#include <berth/backends/patterns/for/parallel_for.hpp>
#include <berth/backends/patterns/kernel/launch_kernel.hpp>
#include <berth/backends/patterns/reduce/parallel_reduce.hpp>
#include <berth/backends/patterns/scan/parallel_scan.hpp>
#include <berth/backends/patterns/scatter/parallel_scatter.hpp>
#include <berth/backends/recording/recording.hpp>
#include <berth/backends/serial/serial.hpp>
#include <berth/config.hpp>
#include <berth/core/device/known_devices.hpp>
#include <berth/core/planner/planner.hpp>
#include <berth/core/properties/prefer.hpp>
#include <berth/core/support/atomics.hpp>
#include <berth/core/support/divider.hpp>
#include <berth/policies/grid_policy.hpp>
#include <berth/policies/md_range_policy.hpp>
#include <berth/policies/nested_ranges.hpp>
#include <berth/policies/range_policy.hpp>
#include <berth/policies/reducers.hpp>
#include <berth/policies/search_policy.hpp>
#include <berth/policies/single.hpp>
#include <berth/policies/spread_policy.hpp>
#include <berth/policies/team_policy.hpp>
#include <berth/properties.hpp>
#include <berth/tools/hints/hints.hpp>
#include <berth/tools/inspect/compiled_kernels.hpp>
#include <berth/tools/install.hpp>
#include <berth/tools/measure/measure.hpp>
#include <berth/tools/profile/region.hpp>
#include <berth/tools/tune/cache/tuning_cache.hpp>
#include <berth/tools/tune/offline/tune.hpp>
#include <berth/tools/tune/offline/tune_kernel.hpp>

#if BERTH_HAS_OPENMP
#include <berth/backends/openmp/openmp.hpp>
#endif
#if BERTH_HAS_CUDA
#include <berth/backends/cuda/cuda.hpp>
#endif
#if BERTH_HAS_HIP
#include <berth/backends/hip/hip.hpp>
#endif
