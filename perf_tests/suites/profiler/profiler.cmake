# The suite `profiler` of berth-bench.
berth_portable_sources(berth-bench suites/profiler/profiler_suite.cpp)
target_sources(berth-bench PRIVATE suites/profiler/profiler_modes.cpp)
