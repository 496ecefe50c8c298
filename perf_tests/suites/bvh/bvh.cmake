# The suite `bvh` of berth-bench, and ArborX where it is installed.
berth_portable_sources(berth-bench suites/bvh/bvh_suite.cpp suites/bvh/steps.cpp
                       suites/bvh/awkward_clouds.cpp)

if(has_kokkos)
  find_package(ArborX 2.0 QUIET CONFIG)
endif()
if(ArborX_FOUND)
  berth_kokkos_sources(berth_peers suites/bvh/arborx_peer.cpp)
  target_link_libraries(berth_peers PRIVATE ArborX::ArborX)
endif()
target_compile_definitions(berth-bench PRIVATE BERTH_BENCH_ARBORX=$<BOOL:${ArborX_FOUND}>)
