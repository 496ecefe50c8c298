# Shows that the file is sound but for the mistakes.
add_library(misuse_control OBJECT misuse.cpp)
berth_own_target(misuse_control)
target_link_libraries(misuse_control PRIVATE Berth::berth)

# The further arguments are the compiler, if it is not the C++ one.
function(berth_misuse mistake expected)
  set(command ${ARGN})
  if(NOT command)
    set(command ${CMAKE_CXX_COMPILER} -fsyntax-only)
  endif()
  list(APPEND command -std=c++20 -w -D${mistake} -I${PROJECT_BINARY_DIR}/include
       ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)
  add_test(NAME misuse.${mistake}
           COMMAND ${CMAKE_COMMAND} "-DCOMMAND=${command}" "-DEXPECTED=${expected}"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_error.cmake)
endfunction()

berth_misuse(PERCENT_TOO_HIGH "must be from 0 to 100")
berth_misuse(PERCENT_NEGATIVE "must be from 0 to 100")
berth_misuse(PERCENT_AS_FRACTION "takes a whole percent")
berth_misuse(NOT_A_PROPERTY "the_second_argument_must_be_a_property")
berth_misuse(NOT_A_POLICY "the_first_argument_must_be_a_policy")
berth_misuse(REQUIRED_ON_THE_HOST "cannot_be_required_here")
berth_misuse(HINT_LOST "would_lose_a_property")
berth_misuse(BOUNDS_TOO_LARGE "must be from 1 to 1024")
berth_misuse(RANK_TOO_HIGH "rank 2 to 6")
berth_misuse(WRONG_SIGNATURE "needs a const operator")
berth_misuse(RESULT_OF_ANOTHER_TYPE "a reference of each result's own type")
berth_misuse(VALUE_BY_COPY "a reference of each result's own type")
berth_misuse(RESULT_IS_TEMPORARY "a result is a reducer")
berth_misuse(JOIN_NOT_CONST "join and final must be const")
berth_misuse(ARRAY_WITHOUT_LENGTH "give the array's length")
berth_misuse(SCAN_WITHOUT_FINAL "and a bool")
berth_misuse(SCAN_OVER_TEAMS "takes a RangePolicy")
if(BERTH_HAS_CUDA)
  berth_misuse(RESULT_OUT_OF_REACH "cannot write to a Buffer on that GPU")
  berth_misuse(GPU_FROM_PLAIN_CXX "compile this file with that GPU's compiler")
  berth_misuse(FUNCTOR_TOO_LARGE "larger than the kernel-parameter limit"
               ${CMAKE_CUDA_COMPILER} -x cu -c --extended-lambda --expt-relaxed-constexpr)
endif()
