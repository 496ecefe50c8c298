# Run as a script: compares the plain C++ file with the CUDA file that the project in user/ has
# compiled in the folder WORK. Only the canary may differ, and it must.

include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)
include(${WORK}/build/cuda/objects.cmake)

# The text covers every template, used or not.
function(compare_text)
  string(REGEX REPLACE "\\.o$" ".ii" host_text ${host_object})
  file(GLOB_RECURSE cuda_text ${WORK}/build/kernels.cpp4.ii)
  execute_process(COMMAND awk -f ${CMAKE_CURRENT_LIST_DIR}/one_definition.awk ${host_text} ${cuda_text}
                  OUTPUT_VARIABLE found ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)
  # signature_hidden only decides whether a wrong functor gets Berth's message or the compiler's.
  string(REGEX REPLACE "changed backends/launch/backend.hpp:[0-9]+: false;\n" "" found "${found}")
  string(REGEX REPLACE "added [^\n]*: __nv_is_extended_device_lambda_closure_type[^\n]*\n" "" found "${found}")
  if(NOT found MATCHES "^changed canary[^\n]*\nadded canary[^\n]*\ncompared [0-9][0-9][0-9][0-9]+ lines\n$")
    message(FATAL_ERROR "Of thousands of lines, C++ and CUDA should differ in the canary's two alone:\n${found}")
  endif()
endfunction()

# Sets `result` to "name size" for each inline function and variable, and each instance of a template.
function(read_shared_symbols result object)
  execute_process(COMMAND ${CMAKE_NM} --portability --defined-only ${object}
                  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "\n_Z[^ ]*(5berth|6canary)[^ ]* [WVu] [0-9a-f]+ [0-9a-f]+" symbols "\n${symbols}")
  list(TRANSFORM symbols REPLACE "^\n([^ ]+) . [0-9a-f]+ " "\\1 ")
  set(${result} ${symbols} PARENT_SCOPE)
endfunction()

# The same text can mean two things, where one file has further overloads or specialisations. One host
# compiler made both objects, without optimisation, so a symbol of two sizes has two definitions.
function(compare_objects)
  read_shared_symbols(in_host ${host_object})
  read_shared_symbols(in_cuda ${cuda_object})
  foreach(symbol IN LISTS in_host)
    string(REGEX MATCH "(.*) (.*)" symbol "${symbol}")
    set(size_of_${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
  endforeach()
  set(shared 0)
  set(different "")
  foreach(symbol IN LISTS in_cuda)
    string(REGEX MATCH "(.*) (.*)" symbol "${symbol}")
    if(DEFINED size_of_${CMAKE_MATCH_1})
      math(EXPR shared "${shared} + 1")
      if(NOT size_of_${CMAKE_MATCH_1} STREQUAL CMAKE_MATCH_2)
        list(APPEND different ${CMAKE_MATCH_1})
      endif()
    endif()
  endforeach()

  message(STATUS "Compared ${shared} symbols that both files define")
  if(shared LESS 100)
    message(FATAL_ERROR "The two files should share hundreds of Berth's symbols")
  elseif(NOT different STREQUAL "_ZN4user6canaryEi")
    list(JOIN different "\n" different)
    message(FATAL_ERROR "Only user::canary should differ between C++ and CUDA, but these do:\n${different}")
  endif()
endfunction()

compare_text()
compare_objects()
