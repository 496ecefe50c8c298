# Run as a script: builds the project in unedited/ with BerthIntercept.cmake of the Berth that is
# installed in WORK, and reads from the profile who made its launches.

include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

set(build ${WORK}/unedited)
file(GLOB intercept ${WORK}/berth/*/cmake/Berth/BerthIntercept.cmake)
set(options -G${CMAKE_GENERATOR} --no-warn-unused-cli -DCMAKE_PROJECT_INCLUDE=${intercept}
            -DEXAMPLE=${PROJECT_SOURCE_DIR}/examples/plain_kokkos -DKokkos_DIR=${Kokkos_DIR}
            -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS})
use_these_toolkits(options)

if(BERTH_HAS_CUDA)
  foreach(first IN ITEMS CUDA "")
    set(with_cuda ${WORK}/unedited_cuda${first})
    step(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/unedited_cuda -B ${with_cuda} ${options} -DFIRST=${first})
    file(READ ${with_cuda}/compile_commands.json commands)
    if(NOT commands MATCHES " -std=(c|gnu)\\+\\+20 ")
      message(FATAL_ERROR "A CUDA file that uses Kokkos must be compiled as C++20, but got:\n${commands}")
    endif()
  endforeach()
endif()

step(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/unedited -B ${build} ${options})
step(${CMAKE_COMMAND} --build ${build})
execute_process(COMMAND ${CMAKE_NM} ${build}/example/heat OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "__wrap_cudaMalloc" cached "${symbols}")
if((cached AND NOT Kokkos_ENABLE_CUDA) OR (Kokkos_ENABLE_CUDA AND NOT cached))
  message(FATAL_ERROR "The program must have the allocation cache exactly if its Kokkos has CUDA")
endif()
if(Kokkos_ENABLE_CUDA AND NOT BERTH_PRESENT_GPUS)
  message("Skipped: the program was built, but this Kokkos cannot start without a GPU")
  return()
endif()

# After two steps, each of 8 columns has 1/4 + 1/8 + 1/16, and the two outer ones 1/16 less.
function(expect_profile hints expected unexpected)
  set(ENV{BERTH_HINTS} "${hints}")
  set(ENV{BERTH_PROFILE} 1)
  execute_process(COMMAND ${build}/example/heat 8 2 OUTPUT_VARIABLE said ERROR_VARIABLE profile
                  COMMAND_ERROR_IS_FATAL ANY)
  if(NOT said MATCHES "^heat 3\\.375000 " OR NOT profile MATCHES "${expected}" OR profile MATCHES "${unexpected}")
    message(FATAL_ERROR "With the hints '${hints}', expected '${expected}' but got:\n${said}${profile}")
  endif()
endfunction()
expect_profile("" " 1 [^\n]*heat the edge\n +2 [^\n]*diffuse\n +1 [^\n]*total\n" "Kokkos made")
expect_profile("diffuse: kokkos" "diffuse  \\[2 by Kokkos\\].*Kokkos made 2 of the [0-9]+ launches\n +2  since a rule"
               "total  \\[")
