# Run as a script: as expect_output.cmake, for a command that starts MPI ranks.

include(${CMAKE_CURRENT_LIST_DIR}/mpi_environment.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/expect_output.cmake)
