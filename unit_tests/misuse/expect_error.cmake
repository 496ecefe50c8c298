# Run as a script: COMMAND must fail with one short error that matches EXPECTED.

execute_process(COMMAND ${COMMAND} RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
string(REGEX MATCHALL "error:" errors "${output}")
string(REGEX MATCHALL "\n" lines "${output}")
list(LENGTH errors error_count)
list(LENGTH lines line_count)
if(NOT failed OR NOT output MATCHES "${EXPECTED}" OR NOT error_count EQUAL 1 OR line_count GREATER 20)
  message(FATAL_ERROR "Expected one error of at most 20 lines, with '${EXPECTED}'. Got:\n${output}")
endif()
