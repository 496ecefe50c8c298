berth_gpu_tests(
  backends/gpu/occupancy_test.cpp
  backends/gpu/patterns_test.cpp
  backends/gpu/streams_test.cpp)
