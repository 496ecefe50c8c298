# The suite `spread` of berth-bench, and FINUFFT where it is installed.
berth_portable_sources(berth-bench suites/spread/spread_suite.cpp suites/spread/particle_steps.cpp)
target_sources(berth-bench PRIVATE suites/spread/spread_problems.cpp)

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
  target_sources(berth-bench PRIVATE suites/spread/finufft_peer.cpp)
endif()
target_compile_definitions(berth-bench PRIVATE
  BERTH_BENCH_FINUFFT=$<BOOL:${has_finufft}> BERTH_BENCH_CUFINUFFT=$<BOOL:${has_cufinufft}>)
