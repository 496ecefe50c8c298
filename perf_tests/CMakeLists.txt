# None of this is timed, so it is compiled the quickest way.
add_library(berth_reports STATIC
  harness.cpp reports/compare.cpp reports/compare_output.cpp reports/csv.cpp reports/json.cpp
  reports/saved.cpp reports/scaling.cpp reports/table.cpp reports/text.cpp)
berth_own_target(berth_reports)
set_target_properties(berth_reports PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(berth_reports PRIVATE $<$<CONFIG:Release>:-O1>)
set_source_files_properties(main.cpp environment.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
target_include_directories(berth_reports PUBLIC .)
target_link_libraries(berth_reports PUBLIC berth_apps)

berth_program(berth-bench berth-bench main.cpp environment.cpp raw_loops.cpp spread_problems.cpp)
target_link_libraries(berth-bench PRIVATE berth_reports)
berth_portable_sources(berth-bench launch_suite.cpp bvh_suite.cpp patterns_suite.cpp spread_suite.cpp)
if(BERTH_APPS_GPU STREQUAL "Cuda")
  berth_cuda_sources(berth-bench cub_patterns.cpp)
endif()
target_include_directories(berth-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

include(gemm.cmake)
include(histogram.cmake)
include(tuning.cmake OPTIONAL)
include(profiler.cmake OPTIONAL)
include(plots/plots.cmake)

add_custom_target(berth_commit
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/commit.hpp
          -P ${PROJECT_SOURCE_DIR}/cmake/BerthCommit.cmake
  BYPRODUCTS commit.hpp VERBATIM)
add_dependencies(berth-bench berth_commit)

# Peers are used where they are installed.
if(BERTH_HAS_KOKKOS AND Kokkos_VERSION VERSION_GREATER_EQUAL 4.5 AND NOT BERTH_APPS_GPU STREQUAL "Hip")
  set(has_kokkos ON)
  set(kokkos_version ${Kokkos_VERSION})
  find_package(ArborX 2.0 QUIET CONFIG)
  set(peer_sources kokkos_adapter_peer.cpp kokkos_peer.cpp)
  add_library(berth_peers STATIC)
  target_link_libraries(berth_peers PRIVATE berth_apps Berth::kokkos)
  if(ArborX_FOUND)
    list(APPEND peer_sources arborx_peer.cpp)
    target_link_libraries(berth_peers PRIVATE ArborX::ArborX)
  endif()
  berth_kokkos_sources(berth_peers ${peer_sources})
  target_link_libraries(berth-bench PRIVATE berth_peers)
endif()

find_package(finufft 2.5 QUIET CONFIG)
if(TARGET finufft::finufft AND BERTH_HAS_OPENMP)
  set(has_finufft ON)
  target_link_libraries(berth-bench PRIVATE finufft::finufft)
endif()
if(TARGET finufft::cufinufft AND BERTH_APPS_GPU STREQUAL "Cuda" AND TARGET CUDA::cufft)
  set(has_cufinufft ON)
  target_link_libraries(berth-bench PRIVATE finufft::cufinufft CUDA::cufft)
endif()
if(has_finufft OR has_cufinufft)
  set(finufft_version ${finufft_VERSION})
  target_sources(berth-bench PRIVATE finufft_peer.cpp)
endif()

configure_file(versions.hpp.in versions.hpp @ONLY)
target_compile_definitions(berth-bench PRIVATE
  BERTH_BENCH_KOKKOS=$<BOOL:${has_kokkos}> BERTH_BENCH_ARBORX=$<BOOL:${ArborX_FOUND}>
  BERTH_BENCH_FINUFFT=$<BOOL:${has_finufft}> BERTH_BENCH_CUFINUFFT=$<BOOL:${has_cufinufft}>)
message(STATUS "Berth: benchmark peers: Kokkos '${kokkos_version}', ArborX '${ArborX_VERSION}', "
               "FINUFFT '${finufft_VERSION}'")
