# The suite `scatter` of berth-bench.
berth_portable_sources(berth-bench suites/scatter/scatter_suite.cpp)
