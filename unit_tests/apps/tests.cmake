if(NOT BERTH_BUILD_PROGRAMS)
  return()
endif()

berth_test_program(apps_tests apps
  apps/libsvm_test.cpp
  apps/points_test.cpp
  apps/programs_test.cpp
  apps/tune_comparison_test.cpp)
target_sources(apps_tests PRIVATE ${PROJECT_SOURCE_DIR}/apps/cli/tune/comparison.cpp)
berth_unoptimised(apps_tests)
target_link_libraries(apps_tests PRIVATE berth_apps)
target_compile_definitions(apps_tests PRIVATE BERTH_TEST_PROGRAMS="${PROJECT_BINARY_DIR}/bin")
add_dependencies(apps_tests berth-cli berth-neighbors berth-bench)

find_package(Python3 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND OR NOT BERTH_HAS_CACHE_FILES)
  berth_skipped_test(apps.tune "Python and nlohmann-json")
  return()
endif()

add_executable(tune_probe apps/tune_probe.cpp)
berth_own_target(tune_probe)
berth_unoptimised(tune_probe)
target_include_directories(tune_probe PRIVATE . ../apps)
target_link_libraries(tune_probe PRIVATE Berth::berth GTest::gmock)

# Runs a class of tune_test.py. The further argument is the other program that it needs.
function(berth_tune_test name class)
  add_test(NAME ${name}
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/tune_test.py ${class}
                   $<TARGET_FILE:berth-cli> $<TARGET_FILE:tune_probe> ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

berth_tune_test(apps.tune Alone)
if(MPIEXEC_EXECUTABLE)
  berth_tune_test(apps.tune_under_mpi UnderMpi ${MPIEXEC_EXECUTABLE})
else()
  berth_skipped_test(apps.tune_under_mpi MPI)
endif()
if(BERTH_HAS_KOKKOS AND NOT Kokkos_ENABLE_CUDA)
  berth_tune_test(apps.tune_with_kokkos WithKokkos $<TARGET_FILE:example_kokkos_port>)
else()
  berth_skipped_test(apps.tune_with_kokkos "a Kokkos for the host")
endif()
