# Run as a script: builds and runs the user's project of this folder, in the fresh folder WORK.

function(step)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK})
if(HOW STREQUAL "find_package")
  step(${CMAKE_COMMAND} --install ${BERTH_BINARY} --prefix ${WORK}/first)
  file(RENAME ${WORK}/first ${WORK}/moved)
  if(WITH_PROGRAMS)
    foreach(program IN ITEMS berth berth-neighbors berth-bench)
      step(${WORK}/moved/bin/${program} --version)
    endforeach()
  endif()
endif()
step(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR} -B ${WORK}/build -DHOW=${HOW} -DWITH_CUDA=${WITH_CUDA}
     -DBERTH_SOURCE=${BERTH_SOURCE} -DCMAKE_PREFIX_PATH=${WORK}/moved ${OPTIONS})
step(${CMAKE_COMMAND} --build ${WORK}/build)
step(${WORK}/build/user)
