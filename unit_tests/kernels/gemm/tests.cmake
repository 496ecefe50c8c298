# The kernels are compiled once, in berth_gemm_instances, so the GPUs' tests are plain C++ too.
berth_need_gemm_instances()
berth_test_unit(host_tests gemm.cpp kernels/gemm/host kernels/gemm/product)
target_link_libraries(host_tests PRIVATE berth_gemm_instances)

foreach(gpu IN LISTS BERTH_GPUS)
  string(TOLOWER ${gpu} name)
  berth_test_unit(${name}_tests gemm_on_gpu.cpp kernels/gemm/product)
  if(NOT gpu STREQUAL BERTH_APPS_GPU)
    berth_portable_sources(${name}_tests ${PROJECT_SOURCE_DIR}/perf_tests/suites/gemm/gemm_gpu_instances.cpp)
  endif()
  target_link_libraries(${name}_tests PRIVATE berth_gemm_instances)
endforeach()
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/units/gemm_on_gpu.cpp PROPERTIES
  COMPILE_DEFINITIONS BERTH_TEST_GEMM_ON_GPU)
if(BERTH_QUICK_BUILD)
  berth_unoptimised_units(gemm_on_gpu.cpp)
endif()
