# The kernels are compiled once, in berth_gemm_instances, so Cuda's tests are plain C++ too.
berth_need_gemm_instances()
berth_test_unit(host_tests gemm.cpp gemm/host gemm/product)
target_link_libraries(host_tests PRIVATE berth_gemm_instances)

if(BERTH_HAS_CUDA)
  berth_test_unit(cuda_tests gemm_cuda.cpp gemm/product)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/units/gemm_cuda.cpp PROPERTIES
    COMPILE_DEFINITIONS BERTH_TEST_GEMM_ON_CUDA)
  target_link_libraries(cuda_tests PRIVATE berth_gemm_instances)
endif()
