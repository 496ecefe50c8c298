# The suite `tuning` of berth-bench.
berth_portable_sources(berth-bench suites/tuning/tuning_suite.cpp)
target_sources(berth-bench PRIVATE suites/tuning/tuning_offline.cpp)
set_source_files_properties(suites/tuning/tuning_offline.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
target_compile_definitions(berth-bench PRIVATE BERTH_BENCH_TUNING=1)
