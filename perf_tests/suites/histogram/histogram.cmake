# The suite `histogram` of berth-bench, and XGBoost where it is installed.
berth_portable_sources(berth-bench suites/histogram/histogram_suite.cpp)
target_sources(berth-bench PRIVATE suites/histogram/histogram_cases.cpp suites/histogram/histogram_data.cpp)
# All that is timed is in the libraries.
set_source_files_properties(suites/histogram/histogram_cases.cpp suites/histogram/xgboost_peer.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O0>)
set_source_files_properties(suites/histogram/histogram_data.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)

find_package(xgboost 3 QUIET CONFIG)
if(xgboost_FOUND)
  target_sources(berth-bench PRIVATE suites/histogram/xgboost_peer.cpp)
  target_link_libraries(berth-bench PRIVATE xgboost::xgboost)
  # It may bring a C++ library that is newer than the compiler's, as conda-forge's does.
  target_link_options(berth-bench PRIVATE LINKER:--allow-shlib-undefined)
endif()
target_compile_definitions(berth-bench PRIVATE BERTH_BENCH_XGBOOST=$<BOOL:${xgboost_FOUND}>)
message(STATUS "Berth: histogram peer: XGBoost '${xgboost_VERSION}'")
