berth_gpu_tests(
  backends/gpu/occupancy_test.cpp
  backends/gpu/overlap_test.cpp
  backends/gpu/patterns_test.cpp
  backends/gpu/streams_test.cpp)

find_program(BERTH_CUOBJDUMP cuobjdump HINTS ${CUDAToolkit_BIN_DIR})
# The preset with unity builds does not optimise device code.
if(BERTH_HAS_CUDA AND BERTH_CUOBJDUMP AND NOT CMAKE_UNITY_BUILD)
  add_test(NAME cuda.wait_first
           COMMAND ${CMAKE_COMMAND} -DCUOBJDUMP=${BERTH_CUOBJDUMP} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/overlap.sass
                   "-DOBJECT=$<FILTER:$<TARGET_OBJECTS:cuda_tests>,INCLUDE,overlap_test>"
                   -P ${CMAKE_CURRENT_LIST_DIR}/wait_first.cmake)
  set_tests_properties(cuda.wait_first PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipped: [^\n]*\n$")
else()
  berth_skipped_test(cuda.wait_first "cuobjdump, and an optimised build with CUDA")
endif()
