cmake_minimum_required(VERSION 3.22)
project(Berth VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Execution policies that carry occupancy and other hints down to the launch")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(BERTH_ENABLE_OPENMP AUTO CACHE STRING "The OpenMP back end: ON, OFF, or AUTO to detect it")
set(BERTH_ENABLE_CUDA AUTO CACHE STRING "The CUDA back end: ON, OFF, or AUTO to detect it")
set(BERTH_ENABLE_HIP AUTO CACHE STRING "The HIP back end: ON, OFF, or AUTO to detect it")
set(BERTH_HIP_PLATFORM amd CACHE STRING "The GPUs that HIP drives: amd, or nvidia to test it there")
set(BERTH_DEFAULT_SPACE AUTO CACHE STRING "berth::DefaultSpace: Serial, OpenMP, Cuda, Hip or AUTO")
option(BERTH_BUILD_PROGRAMS "Build berth, berth-neighbors and berth-bench" ${PROJECT_IS_TOP_LEVEL})
option(BERTH_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})
option(BERTH_WERROR "Treat warnings in Berth's own code as errors" OFF)
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests and examples" ON)
endif()

include(GNUInstallDirs)
include(cmake/BerthBackends.cmake)
include(cmake/BerthHeaders.cmake)
include(cmake/BerthKernelTest.cmake)
include(cmake/BerthTargets.cmake)

# The library is plain C++: all device code is in templates, so it suits every GPU architecture.
# Core and back ends are objects of their own, so that a test can link them without the tools.
add_library(berth_launch OBJECT)
add_library(berth STATIC $<TARGET_OBJECTS:berth_launch>)
add_library(Berth::berth ALIAS berth)
foreach(target IN ITEMS berth_launch berth)
  berth_own_target(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  # The library's checks for NaN and its exact sums must hold whatever flags a parent project sets.
  target_compile_options(${target} PRIVATE -fno-fast-math)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${target} PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
  if(BERTH_HAS_OPENMP)
    target_link_libraries(${target} PUBLIC OpenMP::OpenMP_CXX)
  endif()
  if(BERTH_HAS_CUDA)
    target_link_libraries(${target} PUBLIC CUDA::cudart_static)
    target_compile_options(${target} INTERFACE
      "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda;--expt-relaxed-constexpr>")
  endif()
  if(BERTH_HAS_HIP AND NOT BERTH_HIP_ON_NVIDIA)
    target_link_libraries(${target} PUBLIC Berth::hip_runtime)
  endif()
endforeach()

foreach(folder IN ITEMS core backends tools kernels)
  include(${folder}/sources.cmake)
endforeach()

include(cmake/BerthKokkos.cmake)

if(BERTH_BUILD_PROGRAMS)
  add_subdirectory(apps)
  add_subdirectory(perf_tests)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  include(cmake/BerthTestThreads.cmake)
  add_subdirectory(examples)
  add_subdirectory(unit_tests)
endif()
if(BERTH_INSTALL)
  include(cmake/BerthInstall.cmake)
endif()
