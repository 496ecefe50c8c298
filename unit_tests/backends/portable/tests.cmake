berth_portable_tests(
  backends/portable/box_test.cpp
  backends/portable/collectives_test.cpp
  backends/portable/deterministic_test.cpp
  backends/portable/hints_test.cpp
  backends/portable/memory_test.cpp
  backends/portable/operators_test.cpp
  backends/portable/range_test.cpp
  backends/portable/reduce_test.cpp
  backends/portable/reducers_test.cpp
  backends/portable/scan_test.cpp
  backends/portable/specializations_test.cpp
  backends/portable/team_test.cpp)

# Not for wide_tests.
berth_host_tests(backends/portable/tuning_test.cpp)
berth_gpu_tests(backends/portable/tuning_test.cpp)
