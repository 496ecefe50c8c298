if(NOT BERTH_BUILD_PROGRAMS)
  return()
endif()

berth_test_program(apps_tests apps
  apps/libsvm_test.cpp
  apps/points_test.cpp
  apps/programs_test.cpp)
berth_unoptimised(apps_tests)
target_link_libraries(apps_tests PRIVATE berth_apps)
target_compile_definitions(apps_tests PRIVATE BERTH_TEST_PROGRAMS="${PROJECT_BINARY_DIR}/bin")
add_dependencies(apps_tests berth-cli berth-neighbors berth-bench)
