if(NOT BERTH_HAS_KOKKOS)
  berth_skipped_test(kokkos.all Kokkos)
  return()
endif()

berth_kokkos_test_program(kokkos_tests kokkos
  backends/kokkos/delegation_test.cpp
  backends/kokkos/gpu_test.cpp
  backends/kokkos/locks_test.cpp
  backends/kokkos/loops_test.cpp
  backends/kokkos/patterns_test.cpp
  backends/kokkos/rules_test.cpp
  backends/kokkos/scatter_test.cpp
  backends/kokkos/teams_test.cpp
  backends/kokkos/tools_test.cpp
  backends/kokkos/views_test.cpp)

if(Kokkos_ENABLE_CUDA)
  # In a process of its own, since any earlier launch would set up the locks. It shows something
  # only as long as Kokkos itself launches nothing from locks_test.cpp.
  berth_test_on_space(kokkos.nested_locks Cuda $<TARGET_FILE:kokkos_tests> --gtest_filter=*NestedIn*)
  set_tests_properties(kokkos.nested_locks PROPERTIES RESOURCE_LOCK gpu)

  list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
  string(REGEX MATCH "^[0-9]+" architecture ${architecture})
  berth_expect_rejected(kokkos.host_only ${CMAKE_CURRENT_LIST_DIR}/host_only.cpp HostOnly "${berth_nvcc_error}"
    ${berth_nvcc} -ptx -o /dev/null -arch=sm_${architecture} -Xcompiler=${OpenMP_CXX_FLAGS}
    "-I$<JOIN:$<TARGET_PROPERTY:kokkos_tests,INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>")
else()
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
