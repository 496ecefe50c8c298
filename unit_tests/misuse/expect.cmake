# Adds a test that compiles `source` with the further arguments. For each struct there whose name
# begins with `prefix`, the compiler must print `diagnostic`, as expect_rejected.cmake describes.
function(berth_expect_rejected test source prefix diagnostic)
  add_test(NAME ${test}
           COMMAND ${CMAKE_COMMAND} "-DCOMMAND=${ARGN}" -DSOURCE=${source} -DPREFIX=${prefix}
                   "-DDIAGNOSTIC=${diagnostic}" -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/expect_rejected.cmake)
endfunction()

# nvcc as a user would call it, as far as its checks of device code go.
if(BERTH_HAS_CUDA)
  separate_arguments(berth_nvcc NATIVE_COMMAND "${CMAKE_CUDA_FLAGS}")
  list(PREPEND berth_nvcc ${CMAKE_CUDA_COMPILER})
  list(APPEND berth_nvcc -x cu -std=c++20 --extended-lambda --expt-relaxed-constexpr)
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND berth_nvcc -ccbin=${CMAKE_CUDA_HOST_COMPILER})
  endif()
  set(berth_nvcc_error "error: calling a __host__ function[(].[^(]*NAME")
endif()
