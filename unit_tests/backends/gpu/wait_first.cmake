# Run as a script: checks the machine code of Berth's kernels in OBJECT. From sm_90 on, each must wait
# for the previous kernel (ACQBULK) before it branches, ends or touches global memory.

execute_process(COMMAND ${CUOBJDUMP} -sass ${OBJECT} OUTPUT_FILE ${WORK} COMMAND_ERROR_IS_FATAL ANY)
file(STRINGS ${WORK} lines
     REGEX "code for sm_|Function :|[ \t](ACQBULK|LDG|LD|STG|ST|ATOMG?|REDG?|BRA|CALL|EXIT)[ .;]")

set(waiting_kernels 0)
set(kernel "")
foreach(line IN LISTS lines)
  if(line MATCHES "code for sm_([0-9]+)")
    set(architecture ${CMAKE_MATCH_1})
  elseif(line MATCHES "Function : (_ZN5berth6detail[0-9]+(plain|bounded)_kernel.*)" AND architecture GREATER_EQUAL 90)
    set(kernel ${CMAKE_MATCH_1})
  elseif(kernel AND line MATCHES "ACQBULK")
    math(EXPR waiting_kernels "${waiting_kernels} + 1")
    set(kernel "")
  elseif(kernel)
    message(FATAL_ERROR "In ${kernel}, this comes before the wait:\n${line}")
  endif()
endforeach()
if(waiting_kernels EQUAL 0)
  message("Skipped: this needs machine code for sm_90 or newer")
endif()
