berth_gpu_tests(
  backends/gpu/occupancy_test.cpp
  backends/gpu/overlap_test.cpp
  backends/gpu/patterns_test.cpp
  backends/gpu/streams_test.cpp
  backends/gpu/user_kernel_test.cpp)

if(BERTH_HAS_CUDA AND TARGET CUDA::nvrtc)
  target_sources(cuda_tests PRIVATE backends/gpu/nvrtc_test.cpp)
  target_link_libraries(cuda_tests PRIVATE CUDA::nvrtc)
else()
  berth_skipped_test(cuda.LoadedKernels NVRTC)
endif()

find_program(BERTH_CUOBJDUMP cuobjdump HINTS ${CUDAToolkit_BIN_DIR})
if(BERTH_HAS_CUDA AND BERTH_CUOBJDUMP)
  target_sources(cuda_tests PRIVATE backends/gpu/file_facts_test.cpp)
  target_link_options(cuda_tests PRIVATE LINKER:--wrap=__cudaRegisterFunction)
else()
  berth_skipped_test(cuda.FileFacts "CUDA and cuobjdump")
endif()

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
