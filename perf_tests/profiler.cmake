# The suite `profiler` of berth-bench.
berth_portable_sources(berth-bench profiler_suite.cpp)
target_sources(berth-bench PRIVATE profiler_modes.cpp)
