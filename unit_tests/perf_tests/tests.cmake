if(NOT BERTH_BUILD_PROGRAMS)
  return()
endif()

berth_cxx_sources(apps_tests
  perf_tests/compare_test.cpp
  perf_tests/gemm_problem_test.cpp
  perf_tests/harness_test.cpp
  perf_tests/writers_test.cpp)
target_link_libraries(apps_tests PRIVATE berth_gemm_instances berth_reports)
target_compile_definitions(apps_tests PRIVATE BERTH_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

# The first Python on the path need not be the one for which the system installed matplotlib.
find_program(BERTH_PYTHON python3)
if(BERTH_PYTHON)
  set(python ${BERTH_PYTHON})
  execute_process(COMMAND ${python} -c "import matplotlib" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed AND EXISTS /usr/bin/python3)
    set(python /usr/bin/python3)
  endif()
  add_test(NAME plots COMMAND ${python} -B ${CMAKE_CURRENT_LIST_DIR}/plots_test.py)
  set_tests_properties(plots PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/bin/berth-plot;BERTH_TEST_PROGRAMS=${PROJECT_BINARY_DIR}/bin")
else()
  berth_skipped_test(plots python3)
endif()
