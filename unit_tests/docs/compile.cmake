# Run as a script: extracts the C++ samples of the pages that match PAGES into the file UNIT, and
# gives that to COMPILER. KOKKOS is as for extract.awk.

file(GLOB pages ${PAGES})
execute_process(COMMAND awk -v kokkos=${KOKKOS} -f ${CMAKE_CURRENT_LIST_DIR}/extract.awk ${pages}
                OUTPUT_FILE ${UNIT} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${COMPILER} ${UNIT} COMMAND_ERROR_IS_FATAL ANY)
