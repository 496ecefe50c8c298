# None of this is timed, so it is compiled the quickest way.
add_library(berth_reports STATIC)
berth_cxx_sources(berth_reports
  harness/harness.cpp harness/interruption.cpp reports/compare.cpp reports/compare_output.cpp
  reports/csv.cpp reports/json.cpp reports/saved.cpp reports/scaling.cpp reports/table.cpp reports/text.cpp)
berth_own_target(berth_reports)
target_compile_options(berth_reports PRIVATE $<$<CONFIG:Release>:-O1>)
set_source_files_properties(main.cpp harness/environment.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
target_include_directories(berth_reports PUBLIC .)
target_link_libraries(berth_reports PUBLIC berth_apps)

berth_program(berth-bench berth-bench main.cpp harness/environment.cpp harness/raw_loops.cpp
              harness/thread_scaling.cpp)
target_link_libraries(berth-bench PRIVATE berth_reports)
target_include_directories(berth-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# A short loop that straddles two cache lines can take twice as long, and any edit can move it there.
target_compile_options(berth-bench PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-falign-loops=64>
                       $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-falign-loops=64>)

# `kokkos` comes first, since ArborX in `bvh` needs it.
foreach(suite IN ITEMS kokkos bvh gemm histogram launch patterns profiler scatter spread tuning)
  include(suites/${suite}/${suite}.cmake)
endforeach()
include(plots/plots.cmake)

add_custom_target(berth_commit
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/commit.hpp
          -P ${PROJECT_SOURCE_DIR}/cmake/BerthCommit.cmake
  BYPRODUCTS commit.hpp VERBATIM)
add_dependencies(berth-bench berth_commit)

configure_file(harness/versions.hpp.in versions.hpp @ONLY)
message(STATUS "Berth: benchmark peers: Kokkos '${kokkos_version}', ArborX '${ArborX_VERSION}', "
               "FINUFFT '${finufft_VERSION}'")
