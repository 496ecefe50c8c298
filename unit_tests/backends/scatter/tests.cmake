berth_test_unit(host_tests scatter.cpp
  kernels/histogram/histogram kernels/histogram/histogram_plan backends/scatter/planner backends/scatter/scatter)
foreach(gpu IN LISTS BERTH_GPUS)
  string(TOLOWER ${gpu} name)
  berth_test_unit(${name}_tests scatter.gpu kernels/histogram/histogram backends/scatter/scatter)
endforeach()

# With a fence anywhere in a kernel, ptxas makes every atomic fetch its result, which is slower.
if(BERTH_HAS_CUDA)
  add_test(NAME cuda.ScattersHaveNoFence
           COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 --expt-relaxed-constexpr -ptx -o -
                   -I${PROJECT_BINARY_DIR}/include ${CMAKE_CURRENT_LIST_DIR}/fenceless.cu)
  set_tests_properties(cuda.ScattersHaveNoFence PROPERTIES
    PASS_REGULAR_EXPRESSION "atom[.a-z]*add.f64" FAIL_REGULAR_EXPRESSION "membar|\tfence[.]")
endif()
