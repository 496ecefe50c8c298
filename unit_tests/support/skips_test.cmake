# Run as a script: REQUIRE_SPACE and expect_output.cmake must pass failures on, and skip only where
# one of the spaces in GPUS has no device.

function(expect_status expected)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status STREQUAL expected)
    message(SEND_ERROR "The status is ${status}, not ${expected}, of: ${ARGN}\n${output}")
  endif()
endfunction()

expect_status(0 ${REQUIRE_SPACE} Serial /bin/sh -c "echo no GPU is present")
expect_status(3 ${REQUIRE_SPACE} Serial /bin/sh -c "echo no GPU is present && exit 3")
expect_status(1 ${REQUIRE_SPACE} Serial ${CMAKE_CURRENT_LIST_DIR}/no_such_program)
expect_status(1 ${REQUIRE_SPACE} Misspelt /bin/sh -c "exit 0")

set(ENV{CUDA_VISIBLE_DEVICES} -1)
set(ENV{HIP_VISIBLE_DEVICES} -1)
foreach(gpu IN LISTS GPUS)
  expect_status(77 ${REQUIRE_SPACE} ${gpu} /bin/sh -c "exit 3")
endforeach()

set(expect_144 ${CMAKE_COMMAND} -DEXPECTED=144 -P ${CMAKE_CURRENT_LIST_DIR}/expect_output.cmake --)
expect_status(0 ${expect_144} /bin/sh -c "echo 144")
expect_status(1 ${expect_144} /bin/sh -c "echo 143")
expect_status(1 ${expect_144} /bin/sh -c "echo 144 && exit 77")
