target_sources(berth PRIVATE
  kernels/gemm/choice.cpp kernels/gemm/host_kernel.cpp kernels/gemm/product.cpp)
set_source_files_properties(kernels/gemm/host_kernel.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

# Adds berth_gemm_instances, the kernels that the tests and the benchmarks share, if it is not there.
function(berth_need_gemm_instances)
  if(NOT TARGET berth_gemm_instances)
    add_library(berth_gemm_instances STATIC ${PROJECT_SOURCE_DIR}/perf_tests/suites/gemm/gemm_instances.cpp)
    berth_own_target(berth_gemm_instances)
    if(BERTH_APPS_GPU)
      berth_portable_sources(berth_gemm_instances ${PROJECT_SOURCE_DIR}/perf_tests/suites/gemm/gemm_gpu_instances.cpp)
    endif()
    target_include_directories(berth_gemm_instances PUBLIC ${PROJECT_SOURCE_DIR}/perf_tests ${PROJECT_SOURCE_DIR}/apps)
    target_link_libraries(berth_gemm_instances PUBLIC Berth::berth)
  endif()
endfunction()
