# Run as a script: builds and tests examples/launch_test with the Berth that is installed in WORK.

include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

set(build ${WORK}/launch_test)
set(options -G${CMAKE_GENERATOR} --no-warn-unused-cli -DBerth_ROOT=${WORK}/berth
            -DBERTH_CUOBJDUMP=${BERTH_CUOBJDUMP} -DGTest_DIR=${GTest_DIR}
            -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS})
use_these_toolkits(options)
unset(ENV{NVCC_APPEND_FLAGS})  # A preset turns the optimiser off with it.

step(${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR}/examples/launch_test -B ${build} ${options})
step(${CMAKE_COMMAND} --build ${build})
step(${CMAKE_CTEST_COMMAND} --test-dir ${build} --output-on-failure --no-tests=error)
