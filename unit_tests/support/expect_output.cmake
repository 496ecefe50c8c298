# Run as a script: the command after `--` must succeed, and print a match of EXPECTED.
# CTest's own PASS_REGULAR_EXPRESSION would ignore the exit status.

set(command "")
math(EXPR last "${CMAKE_ARGC} - 1")
foreach(index RANGE ${last})
  list(APPEND command "${CMAKE_ARGV${index}}")
endforeach()
list(FIND command -- separator)
math(EXPR first "${separator} + 1")
list(SUBLIST command ${first} -1 command)

execute_process(COMMAND ${command} OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)
if(NOT output MATCHES "${EXPECTED}")
  message(FATAL_ERROR "The output has no match of: ${EXPECTED}")
endif()
