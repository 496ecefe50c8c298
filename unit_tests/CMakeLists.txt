find_package(GTest 1.11 QUIET CONFIG)
if(NOT TARGET GTest::gmock)
  message(FATAL_ERROR "Berth's tests need GoogleTest and GoogleMock 1.11 or newer. Install them "
                      "(scripts/setup does, on Debian and Ubuntu), or configure with -DBUILD_TESTING=OFF.")
endif()
find_package(rapidcheck QUIET CONFIG)
include(GoogleTest)

add_library(berth_test_support OBJECT support/allocations.cpp)
berth_own_target(berth_test_support)
target_include_directories(berth_test_support PUBLIC . ../apps)
target_link_libraries(berth_test_support PUBLIC Berth::berth GTest::gmock_main)

function(berth_test_program target prefix)
  add_executable(${target} ${ARGN})
  berth_own_target(${target})
  target_link_libraries(${target} PRIVATE berth_test_support)
  # A test takes far longer to optimise than to run.
  target_compile_options(${target} PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O1>)
  gtest_discover_tests(${target} TEST_PREFIX ${prefix}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 600 ${berth_test_properties})
endfunction()

set(portable_tests
  portable/box_test.cpp
  portable/bvh_test.cpp
  portable/collectives_test.cpp
  portable/deterministic_test.cpp
  portable/hints_test.cpp
  portable/memory_test.cpp
  portable/range_test.cpp
  portable/reduce_test.cpp
  portable/reducers_test.cpp
  portable/scan_test.cpp
  portable/spread_test.cpp
  portable/team_test.cpp)

berth_test_program(host_tests host
  core/calculator_test.cpp
  core/pattern_planner_test.cpp
  core/planner_property_test.cpp
  core/planner_test.cpp
  core/residency_test.cpp
  host/divider_test.cpp
  host/host_test.cpp
  host/launcher_test.cpp
  host/patterns_test.cpp
  host/recording_test.cpp
  host/workspace_test.cpp
  policies/policy_test.cpp
  policies/property_test.cpp
  ${portable_tests})
target_compile_definitions(host_tests PRIVATE
  BERTH_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data" BERTH_TEST_RAPIDCHECK=$<BOOL:${rapidcheck_FOUND}>)
if(rapidcheck_FOUND)
  target_link_libraries(host_tests PRIVATE rapidcheck)
endif()

# Occupancy can be counted only while a kernel has the GPU to itself.
set(berth_test_properties RESOURCE_LOCK gpu)

if(BERTH_HAS_CUDA)
  berth_test_program(cuda_tests cuda)
  berth_cuda_sources(cuda_tests gpu/occupancy_test.cpp gpu/patterns_test.cpp gpu/streams_test.cpp
                     ${portable_tests})
endif()

if(BERTH_BUILD_PROGRAMS)
  berth_test_program(apps_tests apps apps/points_test.cpp apps/programs_test.cpp)
  target_link_libraries(apps_tests PRIVATE berth_apps)
  target_compile_definitions(apps_tests PRIVATE BERTH_TEST_PROGRAMS="${PROJECT_BINARY_DIR}/bin")
  add_dependencies(apps_tests berth-cli berth-neighbors berth-bench)
endif()

add_subdirectory(misuse)

function(berth_package_test name how with_cuda)
  set(options -G${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}")
  if(BERTH_HAS_CUDA)
    list(APPEND options -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER} -DCUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/..)
  endif()
  add_test(NAME package.${name}
           COMMAND ${CMAKE_COMMAND} -DHOW=${how} -DWITH_CUDA=${with_cuda} -DWITH_PROGRAMS=${BERTH_BUILD_PROGRAMS}
                   -DBERTH_SOURCE=${PROJECT_SOURCE_DIR} -DBERTH_BINARY=${PROJECT_BINARY_DIR}
                   -DWORK=${CMAKE_CURRENT_BINARY_DIR}/package/${name} "-DOPTIONS=${options}"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/package/use.cmake)
  set_tests_properties(package.${name} PROPERTIES ${berth_test_properties})
endfunction()

berth_package_test(subdirectory add_subdirectory OFF)
berth_package_test(fetched FetchContent ${BERTH_HAS_CUDA})
if(BERTH_INSTALL)
  berth_package_test(installed find_package OFF)
  if(BERTH_HAS_CUDA)
    berth_package_test(installed_with_cuda find_package ON)
  endif()
endif()
