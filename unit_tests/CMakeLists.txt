find_package(GTest 1.11 QUIET CONFIG)
if(NOT TARGET GTest::gmock)
  message(FATAL_ERROR "Berth's tests need GoogleTest and GoogleMock 1.11 or newer. Install them "
                      "(scripts/setup does, on Debian and Ubuntu), or configure with -DBUILD_TESTING=OFF.")
endif()
find_package(rapidcheck QUIET CONFIG)
include(GoogleTest)
include(misuse/expect.cmake)

# A test takes far longer to optimise than to run. With nvcc, these flags do not reach device code.
foreach(language CXX CUDA HIP)
  string(REPLACE -O3 -O1 CMAKE_${language}_FLAGS_RELEASE "${CMAKE_${language}_FLAGS_RELEASE}")
endforeach()

add_library(berth_test_support OBJECT support/allocations.cpp)
berth_own_target(berth_test_support)
target_include_directories(berth_test_support PUBLIC . ../apps)
target_link_libraries(berth_test_support PUBLIC Berth::berth GTest::gmock_main)

add_executable(require_space support/require_space.cpp)
berth_own_target(require_space)
target_link_libraries(require_space PRIVATE Berth::berth)
add_test(NAME support.skips
         COMMAND ${CMAKE_COMMAND} -DREQUIRE_SPACE=$<TARGET_FILE:require_space> "-DGPUS=${BERTH_GPUS}"
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/support/skips_test.cmake)

# The further arguments are its C++ sources.
function(berth_test_program target prefix)
  add_executable(${target})
  berth_own_target(${target})
  berth_cxx_sources(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE berth_test_support)
  gtest_discover_tests(${target} TEST_PREFIX ${prefix}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 600 ${berth_test_properties})
endfunction()

# For a program whose tests do so little that even -O1 costs more than it saves.
function(berth_unoptimised target)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
endfunction()

# A program of tests that include Kokkos. The further arguments are its sources.
function(berth_kokkos_test_program target prefix)
  if(NOT Kokkos_ENABLE_CUDA)
    berth_test_program(${target} ${prefix} ${ARGN})
    berth_unoptimised(${target})
    return()
  endif()
  # This Kokkos links the driver's library. Without that, the program cannot even list its tests.
  add_executable(${target})
  berth_own_target(${target})
  berth_cuda_sources(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE berth_test_support)
  berth_test_on_space(${prefix}.all Cuda $<TARGET_FILE:${target}>)
  set_tests_properties(${prefix}.all PROPERTIES RESOURCE_LOCK gpu)
endfunction()

# Adds files to host_tests.
function(berth_host_tests)
  berth_cxx_sources(host_tests ${ARGN})
endfunction()

# Adds files to cuda_tests and hip_tests.
function(berth_gpu_tests)
  foreach(gpu IN LISTS BERTH_GPUS)
    string(TOLOWER ${gpu} name)
    berth_gpu_sources(${name}_tests ${gpu} ${ARGN})
  endforeach()
endfunction()

# Adds files to all of those, and to wide_tests.
function(berth_portable_tests)
  berth_host_tests(${ARGN})
  berth_gpu_tests(${ARGN})
  if(TARGET wide_tests)
    berth_gpu_sources(wide_tests Hip ${ARGN})
  endif()
endfunction()

set(berth_test_properties PROCESSORS ${berth_test_threads})
berth_test_program(host_tests host)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/one_thread.cmake)
target_compile_definitions(host_tests PRIVATE
  BERTH_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data" BERTH_TEST_RAPIDCHECK=$<BOOL:${rapidcheck_FOUND}>)
if(rapidcheck_FOUND)
  target_link_libraries(host_tests PRIVATE rapidcheck)
endif()

# Occupancy can be counted only while a kernel has the GPU to itself.
list(APPEND berth_test_properties RESOURCE_LOCK gpu)

foreach(gpu IN LISTS BERTH_GPUS)
  string(TOLOWER ${gpu} name)
  berth_test_program(${name}_tests ${name})
  set_target_properties(${name}_tests PROPERTIES BERTH_GPU ${gpu})
endforeach()
include(backends/wide/tests.cmake)

foreach(folder IN ITEMS
        core policies
        backends/amd backends/gpu backends/guest backends/host backends/kokkos backends/launch
        backends/portable backends/recording backends/scatter
        tools/cache tools/extend tools/hints tools/inspect tools/intercept tools/profile tools/tune
        kernels/gemm kernels/histogram kernels/neighbors kernels/public_only kernels/spread
        apps perf_tests docs floating_point package)
  include(${folder}/tests.cmake)
endforeach()
add_subdirectory(misuse)
