berth_host_tests(backends/scatter/planner_test.cpp)
berth_portable_tests(backends/scatter/costly_items_test.cpp backends/scatter/scatter_test.cpp)

# With a fence anywhere in a kernel, ptxas makes every atomic fetch its result, which is slower.
if(BERTH_HAS_CUDA)
  add_test(NAME cuda.ScattersHaveNoFence
           COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 --expt-relaxed-constexpr -ptx -o -
                   -I${PROJECT_BINARY_DIR}/include ${CMAKE_CURRENT_LIST_DIR}/fenceless.cu)
  set_tests_properties(cuda.ScattersHaveNoFence PROPERTIES
    PASS_REGULAR_EXPRESSION "atom[.a-z]*add.f64" FAIL_REGULAR_EXPRESSION "membar|\tfence[.]")
endif()
