# The tests docs.* compile the manual's C++ samples, and follow its links.
# CONTRIBUTING.md has the convention.

set(docs_work ${CMAKE_CURRENT_BINARY_DIR}/docs)

# The samples are read as plain C++, which can launch only on the host.
function(berth_configure_for_the_host)
  set(BERTH_CHOSEN_SPACE ${BERTH_HOST_SPACE})
  configure_file(${PROJECT_SOURCE_DIR}/core/config.hpp.in ${docs_work}/berth/config.hpp)
endfunction()
berth_configure_for_the_host()

# The samples get the include path of `target`, and the further arguments as flags.
function(berth_docs_test name pages kokkos target)
  set(compiler ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -Werror=narrowing -I${docs_work}
      "-I$<JOIN:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>"
      ${OpenMP_CXX_FLAGS} ${ARGN})
  add_test(NAME docs.${name}
           COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DKOKKOS=${kokkos} "-DCOMPILER=${compiler}"
                   -DUNIT=${docs_work}/${name}.cpp -P ${CMAKE_CURRENT_LIST_DIR}/compile.cmake)
endfunction()

set(manual ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md
           ${PROJECT_SOURCE_DIR}/docs/*.md)
berth_docs_test(samples "${manual}" 0 host_tests -include ${CMAKE_CURRENT_LIST_DIR}/assumed.hpp)

if(BERTH_HAS_KOKKOS AND NOT Kokkos_ENABLE_CUDA)
  berth_docs_test(kokkos_samples "${manual}" 1 kokkos_tests
    -include ${CMAKE_CURRENT_LIST_DIR}/assumed_with_kokkos.hpp)
else()
  berth_skipped_test(docs.kokkos_samples "a Kokkos for the host")
endif()

add_test(NAME docs.links
         COMMAND ${CMAKE_COMMAND} "-DPAGES=${manual}" -P ${CMAKE_CURRENT_LIST_DIR}/links.cmake)

# Of this page's samples, only the last is wrong.
berth_docs_test(stale_sample ${CMAKE_CURRENT_LIST_DIR}/stale.md 0 host_tests)
set_tests_properties(docs.stale_sample PROPERTIES
  PASS_REGULAR_EXPRESSION "stale.md:38:[0-9]+: error: [^\n]*renamed"
  FAIL_REGULAR_EXPRESSION "stale.md:([0-9]|[12][0-9]|3[0-7]):[0-9:]* error")
