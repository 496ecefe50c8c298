# Gives each test a few of OpenMP's threads, and tells CTest so. With all cores each, the tests that
# run side by side would spin against each other.

cmake_host_system_information(RESULT berth_test_threads QUERY NUMBER_OF_LOGICAL_CORES)
if(berth_test_threads GREATER 4)
  set(berth_test_threads 4)
endif()

# CTest reads this before any test, and passes its environment on.
file(CONFIGURE OUTPUT test_threads.cmake @ONLY CONTENT [[
foreach(name IN ITEMS OMP_NUM_THREADS CMAKE_BUILD_PARALLEL_LEVEL)
  if(NOT DEFINED ENV{${name}})
    set(ENV{${name}} @berth_test_threads@)
  endif()
endforeach()
]])
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${PROJECT_BINARY_DIR}/test_threads.cmake)
