# The suite `launch` of berth-bench.
berth_portable_sources(berth-bench suites/launch/launch_suite.cpp)
