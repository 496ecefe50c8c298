# The suite `patterns` of berth-bench, and CUB with CUDA.
berth_portable_sources(berth-bench suites/patterns/patterns_suite.cpp)
if(BERTH_APPS_GPU STREQUAL "Cuda")
  berth_cuda_sources(berth-bench suites/patterns/cub_patterns.cpp)
endif()
