if(NOT BERTH_HAS_KOKKOS)
  berth_skipped_test(intercept.all Kokkos)
  return()
endif()

set(intercept_test_sources
  tools/intercept/as_kokkos_test.cpp
  tools/intercept/interception_test.cpp)

if(Kokkos_ENABLE_CUDA)
  # This Kokkos links the driver's library. Without that, the program cannot even list its tests.
  add_executable(intercept_tests)
  berth_own_target(intercept_tests)
  berth_cuda_sources(intercept_tests ${intercept_test_sources})
  target_link_libraries(intercept_tests PRIVATE berth_test_support)
  berth_test_on_space(intercept.all Cuda $<TARGET_FILE:intercept_tests>)
  set_tests_properties(intercept.all PROPERTIES RESOURCE_LOCK gpu)
else()
  berth_test_program(intercept_tests intercept ${intercept_test_sources})
  berth_unoptimised(intercept_tests)
endif()
target_link_libraries(intercept_tests PRIVATE Berth::intercept Berth::kokkos)
