# The version matters: clang 15 gets LDS wrong, and each release words its remarks in its own way.
find_program(BERTH_TEST_CLANG clang++-19 DOC "The clang whose occupancy remarks check the AMD model")
mark_as_advanced(BERTH_TEST_CLANG)
target_sources(host_tests PRIVATE backends/amd/remarks_test.cpp)
if(BERTH_TEST_CLANG)
  set_source_files_properties(amd/remarks_test.cpp PROPERTIES
    COMPILE_DEFINITIONS BERTH_TEST_CLANG="${BERTH_TEST_CLANG}")
endif()

# A quick build compiles all tests for the first of AMD's targets. The others get the kernels that
# use AMD's primitives, which differ with the lanes of a warp.
if(BERTH_QUICK_BUILD AND BERTH_HAS_HIP AND NOT BERTH_HIP_ON_NVIDIA)
  set(others ${CMAKE_HIP_ARCHITECTURES})
  list(POP_FRONT others first)
  set_target_properties(hip_tests PROPERTIES HIP_ARCHITECTURES ${first})
  if(others)
    add_library(hip_lanes OBJECT)
    berth_own_target(hip_lanes)
    set_target_properties(hip_lanes PROPERTIES BERTH_GPU Hip HIP_ARCHITECTURES "${others}")
    target_compile_options(hip_lanes PRIVATE --cuda-device-only)
    target_link_libraries(hip_lanes PRIVATE berth_test_support)
    berth_test_unit(hip_lanes lanes.gpu
      kernels/bvh/bvh backends/portable/team backends/portable/collectives backends/portable/scan backends/gpu/patterns backends/scatter/scatter)
  endif()
endif()
