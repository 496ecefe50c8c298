# The suite `tuning` of berth-bench.
berth_portable_sources(berth-bench tuning_suite.cpp)
target_compile_definitions(berth-bench PRIVATE BERTH_BENCH_TUNING=1)
