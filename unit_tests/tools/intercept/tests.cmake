if(NOT BERTH_HAS_KOKKOS)
  berth_skipped_test(intercept.all Kokkos)
  return()
endif()

berth_kokkos_test_program(intercept_tests intercept
  tools/intercept/as_kokkos_test.cpp
  tools/intercept/interception_test.cpp)
target_link_libraries(intercept_tests PRIVATE Berth::intercept Berth::kokkos)
