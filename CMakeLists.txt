cmake_minimum_required(VERSION 3.22)
project(Berth VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Execution policies that carry occupancy and other hints down to the launch")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(BERTH_ENABLE_OPENMP AUTO CACHE STRING "The OpenMP back end: ON, OFF, or AUTO to detect it")
set(BERTH_ENABLE_CUDA AUTO CACHE STRING "The CUDA back end: ON, OFF, or AUTO to detect it")
set(BERTH_ENABLE_HIP AUTO CACHE STRING "The HIP back end: ON, OFF, or AUTO to detect it")
set(BERTH_HIP_PLATFORM amd CACHE STRING "The GPUs that HIP drives: amd, or nvidia to test it there")
set(BERTH_DEFAULT_SPACE AUTO CACHE STRING "berth::DefaultSpace: Serial, OpenMP, Cuda, Hip or AUTO")
option(BERTH_BUILD_PROGRAMS "Build berth, berth-neighbors and berth-bench" ${PROJECT_IS_TOP_LEVEL})
option(BERTH_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})
option(BERTH_WERROR "Treat warnings in Berth's own code as errors" OFF)
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests and examples" ON)
endif()

include(GNUInstallDirs)
include(cmake/BerthBackends.cmake)
include(cmake/BerthHeaders.cmake)
include(cmake/BerthTargets.cmake)

# The library is plain C++: all device code is in templates, so it suits every GPU architecture.
add_library(berth STATIC
  core/support/intern.cpp
  core/plan.cpp
  core/type_name.cpp
  core/properties/resolve.cpp
  backends/gpu/fault_table.cpp
  backends/gpu/launcher.cpp
  backends/gpu/pattern_launch.cpp
  backends/gpu/process_state.cpp
  backends/gpu/ticket_pool.cpp
  backends/gpu/workspace_pool.cpp
  backends/host/fiber.cpp
  backends/host/fiber_stacks.cpp
  backends/host/teams.cpp
  backends/host/keep_loaded.cpp
  backends/host/loaded_objects.cpp
  tools/measure/sampler.cpp
  tools/measure/statistics.cpp
  tools/measure/stopwatch.cpp
  tools/measure/timer.cpp
  tools/text/decode.cpp
  tools/tune/online/guidance.cpp
  tools/tune/online/learner.cpp
  tools/tune/online/registry.cpp
  tools/tune/online/site.cpp
  tools/tune/axes.cpp
  tools/tune/offline/candidate_set.cpp
  tools/tune/offline/progress.cpp
  tools/tune/offline/elimination.cpp
  tools/tune/offline/search.cpp
  tools/tune/stored.cpp
  tools/tune/tuning.cpp
  tools/tune/offline/workload.cpp
  kernels/spread/calibrate.cpp
  kernels/spread/choice.cpp
  kernels/spread/costs.cpp
  kernels/spread/host.cpp
  kernels/spread/report.cpp
  kernels/spread/shapes.cpp
  kernels/spread/survey.cpp
  kernels/spread/windows.cpp)
set_source_files_properties(kernels/spread/host.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
add_library(Berth::berth ALIAS berth)
# The library's checks for NaN and its exact sums must hold whatever flags a parent project sets.
target_compile_options(berth PRIVATE -fno-fast-math)
berth_own_target(berth)
set_target_properties(berth PROPERTIES POSITION_INDEPENDENT_CODE ON)
# With link-time optimisation, the note in this file could be parted from the variable it names.
set_source_files_properties(backends/gpu/process_state.cpp PROPERTIES COMPILE_OPTIONS -fno-lto)
target_compile_features(berth PUBLIC cxx_std_20)
target_include_directories(berth PUBLIC
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(berth PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

include(cmake/BerthCache.cmake)
include(backends/patterns/scatter/sources.cmake)
include(kernels/gemm/sources.cmake)
include(kernels/histogram/sources.cmake)
include(tools/profile/sources.cmake)

if(BERTH_HAS_OPENMP)
  target_sources(berth PRIVATE backends/openmp/openmp.cpp)
  target_link_libraries(berth PUBLIC OpenMP::OpenMP_CXX)
endif()
if(BERTH_HAS_CUDA)
  target_sources(berth PRIVATE backends/cuda/driver.cpp backends/cuda/runtime.cpp)
  target_link_libraries(berth PUBLIC CUDA::cudart_static)
  target_compile_options(berth INTERFACE
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda;--expt-relaxed-constexpr>")
endif()
if(BERTH_HAS_HIP)
  target_sources(berth PRIVATE backends/hip/runtime.cpp)
  set_source_files_properties(backends/hip/runtime.cpp PROPERTIES COMPILE_OPTIONS "${berth_hip_flags}")
  target_include_directories(berth SYSTEM PRIVATE ${BERTH_HIP_INCLUDE_DIR})
  if(NOT BERTH_HIP_ON_NVIDIA)
    target_link_libraries(berth PUBLIC Berth::hip_runtime)
  endif()
endif()

include(cmake/BerthKokkos.cmake)

if(BERTH_BUILD_PROGRAMS)
  add_subdirectory(apps)
  add_subdirectory(perf_tests)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  include(cmake/BerthTestThreads.cmake)
  add_subdirectory(examples)
  add_subdirectory(unit_tests)
endif()
if(BERTH_INSTALL)
  include(cmake/BerthInstall.cmake)
endif()
