include(united.cmake)

# Each example is also a test of what it prints. Further arguments are those of its command.
# Sets `${name}_code` to the target that compiles it.
function(berth_example name expected)
  add_executable(example_${name})
  berth_own_target(example_${name})
  target_link_libraries(example_${name} PRIVATE Berth::berth)
  if(name IN_LIST berth_united_examples)
    berth_unite_example(${name})
    set(${name}_code examples_united PARENT_SCOPE)
  else()
    set(${name}_code example_${name} PARENT_SCOPE)
    berth_stop_at_ptx(example_${name})
    berth_portable_sources(example_${name} ${name}.cpp)
  endif()
  add_test(NAME example.${name} COMMAND example_${name} ${ARGN})
  set_tests_properties(example.${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "${expected}" SKIP_REGULAR_EXPRESSION "no (CUDA|HIP) device is available")
endfunction()

berth_example(occupancy "DesiredOccupancy.*12 squared is 144")
berth_example(compaction "333334 are kept, and the largest is 999999")
berth_example(team_scratch "starts with 299")
berth_example(tuning "terms: .*Tuned.*Each sum is 12000")
berth_example(charge_deposition "method.*The grid holds a charge of 200,")

if(BERTH_BUILD_PROGRAMS)
  berth_example(histogram "^6 rows, 3 features.*\n +7 +4 +0.5 +1.25\n.*feature 7 is present and at most 0.5,"
                ${CMAKE_CURRENT_SOURCE_DIR}/six_rows.libsvm)
  target_link_libraries(${histogram_code} PRIVATE berth_apps)
  set(BERTH_MUSHROOM_FILE "" CACHE FILEPATH "A copy of XGBoost's agaricus.txt.train, for an optional test")
  add_test(NAME example.histogram.mushroom
           COMMAND ${CMAKE_COMMAND} -DEXAMPLE=$<TARGET_FILE:example_histogram> -DDATA=${BERTH_MUSHROOM_FILE}
                   -P ${PROJECT_SOURCE_DIR}/unit_tests/apps/libsvm_mushroom.cmake)
  set_tests_properties(example.histogram.mushroom PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped: ")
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
  berth_example(nufft "Every error is within 10 times its tolerance")
  target_compile_definitions(${nufft_code} PRIVATE
    EXAMPLE_HAS_FFTW=$<BOOL:${has_fftw}> EXAMPLE_HAS_CUFFT=$<BOOL:${has_cufft}>)
  if(has_fftw)
    target_include_directories(${nufft_code} SYSTEM PRIVATE ${BERTH_FFTW_INCLUDE})
    target_link_libraries(${nufft_code} PRIVATE ${BERTH_FFTW_LIBRARY})
  endif()
  if(has_cufft)
    target_link_libraries(${nufft_code} PRIVATE CUDA::cufft)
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
  add_test(NAME example.mpi_cache COMMAND ${CMAKE_COMMAND} -E echo "It needs MPI and nlohmann-json")
  set_tests_properties(example.mpi_cache PROPERTIES SKIP_REGULAR_EXPRESSION "It needs")
endif()

if(BERTH_HAS_KOKKOS)
  add_executable(example_kokkos_port)
  berth_kokkos_sources(example_kokkos_port kokkos_port.cpp)
  berth_own_target(example_kokkos_port)
  target_link_libraries(example_kokkos_port PRIVATE Berth::kokkos)
  add_test(NAME example.kokkos_port COMMAND example_kokkos_port)
  set_tests_properties(example.kokkos_port PROPERTIES
    PASS_REGULAR_EXPRESSION "'collatz'.*Tuned.*77031 takes 350 steps"
    SKIP_REGULAR_EXPRESSION "cudaErrorInsufficientDriver;cudaErrorNoDevice;libcuda.so")
else()
  add_test(NAME example.kokkos_port COMMAND ${CMAKE_COMMAND} -E echo "It needs Kokkos")
  set_tests_properties(example.kokkos_port PROPERTIES SKIP_REGULAR_EXPRESSION "It needs")
endif()

# An example runs on OpenMP's threads or on the GPU, which the tests of occupancy need to themselves.
get_property(examples DIRECTORY PROPERTY TESTS)
set_tests_properties(${examples} PROPERTIES PROCESSORS ${berth_test_threads} RESOURCE_LOCK gpu)
