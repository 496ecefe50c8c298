# Compiles a copy of kernels/ whose namespace `detail` has another name. Code in the original sees
# all of berth::detail without naming it; the copy sees only what is public.
# Takes SOURCE (the repository), WORK (a folder of its own), COMPILER and FLAGS.

file(REMOVE_RECURSE ${WORK})
file(GLOB_RECURSE files RELATIVE ${SOURCE} ${SOURCE}/kernels/*.hpp ${SOURCE}/kernels/*.cpp)
set(unit "")
foreach(file IN LISTS files)
  file(READ ${SOURCE}/${file} text)
  string(REPLACE detail outside text "${text}")
  file(WRITE ${WORK}/berth/${file} "#line 1 \"${SOURCE}/${file}\"\n${text}")
  if(file MATCHES "\\.cpp$")
    string(APPEND unit "#include <berth/${file}>\n")
  endif()
endforeach()
file(WRITE ${WORK}/unit.cpp "${unit}#include \"${CMAKE_CURRENT_LIST_DIR}/instances.cpp\"\n")

execute_process(COMMAND ${COMPILER} -std=c++20 -fsyntax-only -I${WORK} ${FLAGS} ${WORK}/unit.cpp
                RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "kernels/ does not compile outside berth::detail. It may use only "
                      "<berth/berth.hpp> and <berth/extend.hpp>; see docs/extending.md.")
endif()
