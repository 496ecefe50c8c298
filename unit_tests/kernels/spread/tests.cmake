berth_host_tests(kernels/spread/nufft_test.cpp kernels/spread/windows_test.cpp)
berth_host_tests(kernels/spread/spread_choice_test.cpp)
berth_portable_tests(kernels/spread/spread_test.cpp kernels/spread/bucket_sort_test.cpp)
berth_portable_tests(kernels/spread/components_test.cpp kernels/spread/moving_points_test.cpp
                     kernels/spread/particle_arrays_test.cpp)

if("Cuda" IN_LIST BERTH_GPUS AND CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  add_library(spread_debug_link STATIC kernels/spread/debug_link.cu)
  berth_own_target(spread_debug_link)
  target_link_libraries(spread_debug_link PRIVATE Berth::berth)
  target_compile_options(spread_debug_link PRIVATE -G)
  set_target_properties(spread_debug_link PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
endif()
