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

function(berth_test_program target prefix)
  add_executable(${target} ${ARGN})
  berth_own_target(${target})
  target_link_libraries(${target} PRIVATE berth_test_support)
  gtest_discover_tests(${target} TEST_PREFIX ${prefix}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 600 ${berth_test_properties})
endfunction()

# Compiles test files as one, since most of a file's time goes to the headers that all share.
# Each further argument is a file without its "_test.cpp". A `unit` that ends in .cpp is plain C++,
# and one that ends in .gpu is compiled for the target's GPU.
function(berth_test_unit target unit)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\1_test.cpp\"\n")
  list(JOIN ARGN "" includes)
  file(CONFIGURE OUTPUT units/${unit} CONTENT "${includes}" @ONLY)
  if(unit MATCHES "\\.gpu$")
    berth_portable_sources(${target} ${CMAKE_CURRENT_BINARY_DIR}/units/${unit})
  else()
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/units/${unit})
  endif()
endfunction()

# For C++ units whose tests do so little that even -O1 costs more than it saves.
function(berth_unoptimised_units)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_BINARY_DIR}/units/)
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS -O0)
endfunction()

function(berth_portable_tests target extension)
  berth_test_unit(${target} loops.${extension}
    backends/portable/box kernels/bvh/bvh backends/portable/hints backends/portable/memory backends/portable/range backends/portable/team)
  berth_test_unit(${target} patterns.${extension}
    backends/portable/collectives backends/portable/deterministic backends/portable/reducers backends/portable/scan)
  berth_test_unit(${target} reduce.${extension} backends/portable/reduce)
  berth_test_unit(${target} operators.${extension} backends/portable/operators)
endfunction()

set(berth_test_properties PROCESSORS ${berth_test_threads})
berth_test_program(host_tests host)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/one_thread.cmake)
berth_test_unit(host_tests core.cpp
  core/calculator core/pattern_planner core/planner_property core/planner core/residency
  core/type_name)
berth_test_unit(host_tests host.cpp
  core/divider backends/host/faults backends/host/host backends/host/launcher backends/host/patterns backends/host/recording backends/host/workspace
  policies/policy policies/property tools/extend/extend)
berth_test_unit(host_tests spread.cpp kernels/spread/spread_choice kernels/spread/spread)
berth_test_unit(host_tests tuning.cpp
  tools/tune/measure tools/tune/online tools/tune/search tools/tune/tune backends/portable/tuning)
berth_portable_tests(host_tests cpp)
berth_unoptimised_units(host.cpp tuning.cpp)
target_compile_definitions(host_tests PRIVATE
  BERTH_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data" BERTH_TEST_RAPIDCHECK=$<BOOL:${rapidcheck_FOUND}>)
if(rapidcheck_FOUND)
  target_link_libraries(host_tests PRIVATE rapidcheck)
endif()

# Occupancy can be counted only while a kernel has the GPU to itself.
list(APPEND berth_test_properties RESOURCE_LOCK gpu)

# The same tests make cuda_tests and hip_tests.
foreach(gpu IN LISTS BERTH_GPUS)
  string(TOLOWER ${gpu} name)
  berth_test_program(${name}_tests ${name})
  set_target_properties(${name}_tests PROPERTIES BERTH_GPU ${gpu})
  berth_test_unit(${name}_tests spread.gpu kernels/spread/spread)
  berth_portable_tests(${name}_tests gpu)
  berth_test_unit(${name}_tests gpu.gpu backends/gpu/occupancy backends/gpu/patterns backends/gpu/streams backends/portable/tuning)
endforeach()

if(BERTH_BUILD_PROGRAMS)
  berth_test_program(apps_tests apps)
  berth_test_unit(apps_tests apps.cpp apps/libsvm apps/points apps/programs)
  berth_unoptimised_units(apps.cpp)
  target_link_libraries(apps_tests PRIVATE berth_apps)
  target_compile_definitions(apps_tests PRIVATE BERTH_TEST_PROGRAMS="${PROJECT_BINARY_DIR}/bin")
  add_dependencies(apps_tests berth-cli berth-neighbors berth-bench)
endif()

foreach(folder IN ITEMS
        backends/amd backends/guest backends/kokkos backends/scatter backends/wide tools/cache tools/profile
        kernels/gemm perf_tests docs floating_point package)
  include(${folder}/tests.cmake)
endforeach()
add_subdirectory(misuse)
