# The suite `kokkos` of berth-bench, and Kokkos as a peer in the other suites, where it is installed.
# berth_peers holds all that includes Kokkos, so that the other files do not get its flags.
if(BERTH_HAS_KOKKOS AND Kokkos_VERSION VERSION_GREATER_EQUAL 4.5 AND NOT BERTH_APPS_GPU STREQUAL "Hip")
  set(has_kokkos ON)
  set(kokkos_version ${Kokkos_VERSION})
  add_library(berth_peers STATIC)
  set_target_properties(berth_peers PROPERTIES UNITY_BUILD OFF)
  berth_kokkos_sources(berth_peers
    suites/kokkos/kokkos_peer.cpp suites/kokkos/kokkos_suite.cpp suites/kokkos/many_kernels.cpp
    suites/kokkos/chain.cpp suites/kokkos/ordinary/ordinary.cpp suites/kokkos/ordinary/boxes.cpp
    suites/kokkos/ordinary/combining.cpp suites/kokkos/ordinary/loops.cpp)

  set(BERTH_BENCH_KERNELS 128 CACHE STRING "The different kernels that berth-bench has for its cases many/...")
  if(NOT BERTH_BENCH_KERNELS MATCHES "^[1-9][0-9]*$" OR BERTH_BENCH_KERNELS GREATER 10000)
    message(FATAL_ERROR "BERTH_BENCH_KERNELS is '${BERTH_BENCH_KERNELS}', but must be from 1 to 10000")
  endif()
  # Objects, since nothing names what a part adds, and the linker would leave it in a library.
  add_library(berth_tiny_kernels OBJECT)
  berth_own_target(berth_tiny_kernels)
  set_target_properties(berth_tiny_kernels PROPERTIES UNITY_BUILD OFF)
  foreach(first RANGE 1 ${BERTH_BENCH_KERNELS} 64)
    math(EXPR count "${BERTH_BENCH_KERNELS} + 1 - ${first}")
    if(count GREATER 64)
      set(count 64)
    endif()
    set(part ${CMAKE_CURRENT_BINARY_DIR}/tiny_kernels_${first}.cpp)
    if(Kokkos_ENABLE_CUDA)
      cmake_path(REPLACE_EXTENSION part cu)
    endif()
    file(CONFIGURE OUTPUT ${part} CONTENT "#define BERTH_BENCH_FIRST_KERNEL ${first}
#define BERTH_BENCH_KERNELS ${count}
#include \"${CMAKE_CURRENT_LIST_DIR}/tiny_kernels.cpp\"
")
    target_sources(berth_tiny_kernels PRIVATE ${part})
  endforeach()
  target_link_libraries(berth_tiny_kernels PRIVATE berth_reports Berth::kokkos)
  target_sources(berth-bench PRIVATE $<TARGET_OBJECTS:berth_tiny_kernels>)

  target_link_libraries(berth_peers PRIVATE berth_reports Berth::kokkos)
  target_link_libraries(berth-bench PRIVATE berth_peers)
endif()
target_compile_definitions(berth-bench PRIVATE BERTH_BENCH_KOKKOS=$<BOOL:${has_kokkos}>)
