berth_host_tests(tools/intercept/allocation_cache_test.cpp)

if(NOT BERTH_HAS_KOKKOS)
  berth_skipped_test(intercept.all Kokkos)
  return()
endif()

berth_kokkos_test_program(intercept_tests intercept
  tools/intercept/as_kokkos_test.cpp
  tools/intercept/interception_test.cpp)
target_link_libraries(intercept_tests PRIVATE Berth::intercept Berth::kokkos)
if(Kokkos_ENABLE_CUDA)
  berth_cuda_sources(intercept_tests tools/intercept/cuda_malloc_test.cpp)
  target_compile_definitions(intercept_tests PRIVATE
    BERTH_TEST_SHARED_KOKKOS=$<STREQUAL:$<TARGET_PROPERTY:Kokkos::kokkoscore,TYPE>,SHARED_LIBRARY>)
endif()
