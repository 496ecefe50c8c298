berth_host_tests(
  tools/tune/measure_test.cpp
  tools/tune/online_test.cpp
  tools/tune/search_test.cpp
  tools/tune/tune_test.cpp)
