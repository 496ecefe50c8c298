# Run as a script: runs the MPI example twice, with a cache in the fresh folder WORK.

file(REMOVE_RECURSE ${WORK})
set(ENV{BERTH_TUNING_CACHE} ${WORK}/tunings.json)
set(ENV{BERTH_TUNING_MODE} learn)
include(${CMAKE_CURRENT_LIST_DIR}/../../support/mpi_environment.cmake)

function(expect_cached count)
  execute_process(COMMAND ${MPIEXEC} ${RANKS_FLAG} 16 ${EXAMPLE} TIMEOUT 250
                  OUTPUT_VARIABLE said ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)
  set(expected "Of 16 ranks, ${count} started from the cache, 16 got the right answer, and 0 could")
  if(NOT said MATCHES "${expected}")
    message(FATAL_ERROR "Expected: ${expected} not save")
  endif()
endfunction()

expect_cached(0)
file(READ ${WORK}/tunings.json cache)
# A size has a second entry if the budget cut the search short on only some of its ranks.
string(JSON entries LENGTH "${cache}" entries)
string(REGEX MATCHALL "\"size_class\": [0-9]+" sizes "${cache}")
list(REMOVE_DUPLICATES sizes)
list(LENGTH sizes sizes)
if(NOT sizes EQUAL 4 OR entries GREATER 8)
  message(FATAL_ERROR "Expected a tuning for each of the 4 sizes, but the cache is: ${cache}")
endif()

# Ranks that made the same search share one entry.
set(seen "")
math(EXPR last "${entries} - 1")
foreach(index RANGE ${last})
  string(JSON size GET "${cache}" entries ${index} size_class)
  string(JSON search GET "${cache}" entries ${index} search)
  list(FIND seen "${size}: ${search}" earlier)
  if(earlier GREATER_EQUAL 0)
    message(FATAL_ERROR "Entries ${earlier} and ${index} are of one search, in the cache: ${cache}")
  endif()
  list(APPEND seen "${size}: ${search}")
endforeach()
expect_cached(16)
