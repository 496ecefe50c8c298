# Each example is also a test: it must succeed, and print a match of `expected`. It is skipped if
# `space` has no device. Further arguments are those of its command.
function(berth_example_test name space expected)
  berth_test_on_space(example.${name} ${space}
    ${CMAKE_COMMAND} "-DEXPECTED=${expected}" -P ${PROJECT_SOURCE_DIR}/unit_tests/support/expect_output.cmake
    -- $<TARGET_FILE:example_${name}> ${ARGN})
endfunction()

function(berth_example name space expected)
  add_executable(example_${name})
  berth_own_target(example_${name})
  berth_portable_sources(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE Berth::berth)
  berth_example_test(${name} ${space} "${expected}" ${ARGN})
endfunction()

berth_example(occupancy ${BERTH_CHOSEN_SPACE} "DesiredOccupancy.*12 squared is 144")
berth_example(compaction ${BERTH_CHOSEN_SPACE} "333334 are kept, and the largest is 999999")
berth_example(friends_of_friends ${BERTH_CHOSEN_SPACE} "method +CellList.*step 2: 64 clusters")
berth_example(team_scratch ${BERTH_CHOSEN_SPACE} "starts with 299")
berth_example(tuning ${BERTH_CHOSEN_SPACE} "terms: .*Tuned.*Each sum is 12000")
berth_example(own_operation ${BERTH_CHOSEN_SPACE} "variant +t.*-per-row.*sum is 1500")
berth_example(charge_deposition ${BERTH_CHOSEN_SPACE} "method.*The grid holds a charge of 200,")
berth_example(particle_in_cell ${BERTH_CHOSEN_SPACE} "method.*the current along x is 2[.]\n")

if(BERTH_APPS_GPU)
  berth_example(own_kernel ${BERTH_APPS_GPU} "\\(32 x 8\\).*blocks were resident.*ends in 3 and 2")
else()
  berth_skipped_test(example.own_kernel "a GPU back end")
endif()

if(BERTH_BUILD_PROGRAMS)
  # Without a GPU, this one turns to the host.
  berth_example(histogram Serial "^6 rows, 3 features.*\n +7 +4 +0.5 +1.25\n.*feature 7 is present and at most 0.5,"
                ${CMAKE_CURRENT_SOURCE_DIR}/six_rows.libsvm)
  target_link_libraries(example_histogram PRIVATE berth_apps)  # For its reader of LIBSVM files.
  set(BERTH_MUSHROOM_FILE "" CACHE FILEPATH "A copy of XGBoost's agaricus.txt.train, for an optional test")
  if(BERTH_MUSHROOM_FILE)
    add_test(NAME example.histogram.mushroom
             COMMAND ${CMAKE_COMMAND} -DEXAMPLE=$<TARGET_FILE:example_histogram> -DDATA=${BERTH_MUSHROOM_FILE}
                     -P ${PROJECT_SOURCE_DIR}/unit_tests/apps/libsvm_mushroom.cmake)
  else()
    berth_skipped_test(example.histogram.mushroom "a copy of agaricus.txt.train in BERTH_MUSHROOM_FILE")
  endif()
endif()

# The non-uniform FFT needs cuFFT for a GPU, or FFTW for the host.
find_path(BERTH_FFTW_INCLUDE fftw3.h)
find_library(BERTH_FFTW_LIBRARY fftw3)
if(BERTH_FFTW_INCLUDE AND BERTH_FFTW_LIBRARY)
  set(has_fftw ON)
endif()
if(BERTH_APPS_GPU STREQUAL "Cuda" AND TARGET CUDA::cufft)
  set(has_cufft ON)
endif()
if(has_fftw OR has_cufft)
  berth_example(nufft $<IF:$<BOOL:${has_fftw}>,Serial,Cuda> "Every error is within 1.5 times its tolerance")
  target_compile_definitions(example_nufft PRIVATE
    EXAMPLE_HAS_FFTW=$<BOOL:${has_fftw}> EXAMPLE_HAS_CUFFT=$<BOOL:${has_cufft}>)
  if(has_fftw)
    target_include_directories(example_nufft SYSTEM PRIVATE ${BERTH_FFTW_INCLUDE})
    target_link_libraries(example_nufft PRIVATE ${BERTH_FFTW_LIBRARY})
  endif()
  if(has_cufft)
    target_link_libraries(example_nufft PRIVATE CUDA::cufft)
  endif()
else()
  message(STATUS "Berth: the nufft example is left out, since there is neither cuFFT nor FFTW")
endif()

set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's removed C++ bindings")
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND AND MPIEXEC_EXECUTABLE AND BERTH_HAS_CACHE_FILES)
  add_executable(example_mpi_cache mpi_cache.cpp)
  berth_own_target(example_mpi_cache)
  target_link_libraries(example_mpi_cache PRIVATE Berth::berth MPI::MPI_CXX)
  add_test(NAME example.mpi_cache
           COMMAND ${CMAKE_COMMAND} -DMPIEXEC=${MPIEXEC_EXECUTABLE} -DRANKS_FLAG=${MPIEXEC_NUMPROC_FLAG}
                   -DEXAMPLE=$<TARGET_FILE:example_mpi_cache> -DWORK=${CMAKE_CURRENT_BINARY_DIR}/mpi_cache
                   -P ${PROJECT_SOURCE_DIR}/unit_tests/tools/cache/mpi.cmake)
  set_tests_properties(example.mpi_cache PROPERTIES RUN_SERIAL ON)
else()
  berth_skipped_test(example.mpi_cache "MPI and nlohmann-json")
endif()

if(MPI_CXX_FOUND AND MPIEXEC_EXECUTABLE)
  add_executable(example_mpi_deposit mpi_deposit.cpp)
  berth_own_target(example_mpi_deposit)
  target_link_libraries(example_mpi_deposit PRIVATE Berth::berth MPI::MPI_CXX)
  add_test(NAME example.mpi_deposit
           COMMAND ${CMAKE_COMMAND} "-DEXPECTED=2 of 2 slabs equal the whole grid's"
                   -P ${PROJECT_SOURCE_DIR}/unit_tests/support/expect_mpi_output.cmake
                   -- ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:example_mpi_deposit>)
  set_tests_properties(example.mpi_deposit PROPERTIES TIMEOUT 250)
else()
  berth_skipped_test(example.mpi_deposit MPI)
endif()

if(BERTH_HAS_KOKKOS)
  add_executable(example_kokkos_port)
  berth_kokkos_sources(example_kokkos_port kokkos_port.cpp)
  berth_own_target(example_kokkos_port)
  target_link_libraries(example_kokkos_port PRIVATE Berth::kokkos)
  berth_example_test(kokkos_port $<IF:$<BOOL:${Kokkos_ENABLE_CUDA}>,Cuda,Serial>
                     "'collatz'.*Tuned.*77031 takes 350 steps")
else()
  berth_skipped_test(example.kokkos_port Kokkos)
endif()

include(inspect.cmake)

# An example runs on OpenMP's threads or on the GPU, which the tests of occupancy need to themselves.
get_property(examples DIRECTORY PROPERTY TESTS)
set_tests_properties(${examples} PROPERTIES PROCESSORS ${berth_test_threads} RESOURCE_LOCK gpu)
