berth_host_tests(
  tools/hints/glob_test.cpp
  tools/hints/parse_test.cpp)
