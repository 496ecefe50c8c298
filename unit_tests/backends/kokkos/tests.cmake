if(NOT BERTH_HAS_KOKKOS)
  add_test(NAME kokkos.all COMMAND ${CMAKE_COMMAND} -E echo "It needs Kokkos")
  set_tests_properties(kokkos.all PROPERTIES SKIP_REGULAR_EXPRESSION "It needs")
  return()
endif()

if(Kokkos_ENABLE_CUDA)
  # This Kokkos links the driver's library. Without that, the program cannot even list its tests.
  add_executable(kokkos_tests)
  berth_own_target(kokkos_tests)
  target_link_libraries(kokkos_tests PRIVATE berth_test_support)
  add_test(NAME kokkos.all COMMAND kokkos_tests)
  set_tests_properties(kokkos.all PROPERTIES
    RESOURCE_LOCK gpu SKIP_REGULAR_EXPRESSION "libcuda.so.1: cannot open;no GPU is present")
  berth_test_unit(kokkos_tests kokkos_policies.cu backends/kokkos/loops backends/kokkos/patterns)
  berth_test_unit(kokkos_tests kokkos_tools.cu backends/kokkos/delegation backends/kokkos/gpu backends/kokkos/tools)
  berth_test_unit(kokkos_tests kokkos_views.cu backends/kokkos/views)
  # Apart, since it shows something only if Kokkos launches nothing from its file.
  berth_test_unit(kokkos_tests kokkos_locks.cu backends/kokkos/locks)
  # In a process of its own, since any earlier launch would set up the locks.
  add_test(NAME kokkos.nested_locks COMMAND kokkos_tests --gtest_filter=*NestedIn*)
  set_tests_properties(kokkos.nested_locks PROPERTIES
    RESOURCE_LOCK gpu SKIP_REGULAR_EXPRESSION "libcuda.so.1: cannot open;no GPU is present")

  list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
  string(REGEX MATCH "^[0-9]+" architecture ${architecture})
  berth_expect_rejected(kokkos.host_only ${CMAKE_CURRENT_LIST_DIR}/host_only.cpp HostOnly "${berth_nvcc_error}"
    ${berth_nvcc} -ptx -o /dev/null -arch=sm_${architecture} -Xcompiler=${OpenMP_CXX_FLAGS}
    "-I$<JOIN:$<TARGET_PROPERTY:kokkos_tests,INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>")
else()
  berth_test_program(kokkos_tests kokkos)
  berth_test_unit(kokkos_tests kokkos.cpp
    backends/kokkos/delegation backends/kokkos/gpu backends/kokkos/locks backends/kokkos/loops backends/kokkos/patterns backends/kokkos/tools backends/kokkos/views)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/units/kokkos.cpp PROPERTIES COMPILE_OPTIONS -O0)

  # Kokkos words the error, and names the policy in it.
  add_test(NAME kokkos.hint_lost COMMAND_EXPAND_LISTS
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -w
                   "$<TARGET_PROPERTY:kokkos_tests,COMPILE_OPTIONS>"
                   "-I$<JOIN:$<TARGET_PROPERTY:kokkos_tests,INCLUDE_DIRECTORIES>,;-I>"
                   ${CMAKE_CURRENT_LIST_DIR}/hint_lost.cpp)
  set_tests_properties(kokkos.hint_lost PROPERTIES
    PASS_REGULAR_EXPRESSION "error: no matching function for call to [^\n]*parallel_for.*berth::RangePolicy")
endif()
target_link_libraries(kokkos_tests PRIVATE Berth::kokkos)
