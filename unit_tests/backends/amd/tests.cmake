# The version matters: clang 15 gets LDS wrong, and each release words its remarks in its own way.
find_program(BERTH_TEST_CLANG clang++-19 DOC "The clang whose occupancy remarks check the AMD model")
mark_as_advanced(BERTH_TEST_CLANG)
target_sources(host_tests PRIVATE backends/amd/remarks_test.cpp)
if(BERTH_TEST_CLANG)
  set_source_files_properties(backends/amd/remarks_test.cpp PROPERTIES
    COMPILE_DEFINITIONS BERTH_TEST_CLANG="${BERTH_TEST_CLANG}")
endif()

# The kernels that use AMD's primitives, which differ with the lanes of a warp, for a target with 32.
# .ci/run builds this beside hip_tests for a target with 64.
if(BERTH_HAS_HIP AND NOT BERTH_HIP_ON_NVIDIA)
  add_library(hip_lanes OBJECT EXCLUDE_FROM_ALL)
  berth_own_target(hip_lanes)
  set_target_properties(hip_lanes PROPERTIES BERTH_GPU Hip HIP_ARCHITECTURES gfx1030)
  target_compile_options(hip_lanes PRIVATE --cuda-device-only)
  target_link_libraries(hip_lanes PRIVATE berth_test_support)
  berth_gpu_sources(hip_lanes Hip
    backends/gpu/patterns_test.cpp
    backends/portable/collectives_test.cpp
    backends/portable/scan_test.cpp
    backends/portable/team_test.cpp
    backends/scatter/scatter_test.cpp
    kernels/neighbors/bvh_test.cpp)
endif()
