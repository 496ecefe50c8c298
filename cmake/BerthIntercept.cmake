# Sends the Kokkos launches of an unedited project through Berth: see docs/interception.md.
#
#   cmake -B build -DCMAKE_PROJECT_INCLUDE=PREFIX/lib/cmake/Berth/BerthIntercept.cmake
#
# CMake reads this file after each call of project(). It makes Kokkos's own target link
# Berth::intercept, so that exactly the targets which use Kokkos get Berth. That happens at the end of
# the folder that found or built Kokkos, when the project has made all its own choices.

cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

include(${CMAKE_CURRENT_LIST_DIR}/BerthCudaStandard.cmake)

if(NOT COMMAND berth_intercept_kokkos)
  include(${CMAKE_CURRENT_LIST_DIR}/BerthInterceptBinding.cmake)
  option(BERTH_INTERCEPT_KEEP_KOKKOS "Compile Kokkos's own launches too, for the hint `kokkos` and the tuners" ON)

  function(berth_intercept_kokkos)
    if(NOT TARGET Kokkos::kokkos)
      return()
    endif()
    # An installed library may link Kokkos's core alone. Where Kokkos is built, its other parts do.
    berth_real_kokkos(kokkos)
    get_target_property(imported ${kokkos} IMPORTED)
    if(imported AND TARGET Kokkos::kokkoscore)
      set(kokkos Kokkos::kokkoscore)
    endif()
    get_target_property(done ${kokkos} BERTH_INTERCEPTED)
    if(done)
      return()
    endif()

    if(NOT TARGET Berth::intercept)
      find_package(Berth REQUIRED CONFIG PATHS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" NO_DEFAULT_PATH)
    endif()
    berth_bind_kokkos()
    set_property(TARGET ${kokkos} PROPERTY BERTH_INTERCEPTED ON)
    set_property(TARGET ${kokkos} APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<BUILD_INTERFACE:Berth::intercept>)
    set_property(GLOBAL PROPERTY BERTH_INTERCEPTED ON)

    message(STATUS "Berth: the launches of all targets that link Kokkos go through Berth")
    get_target_property(unchecked Berth::intercept_binding BERTH_UNCHECKED_KOKKOS)
    if(unchecked)
      message(STATUS "Berth: ${unchecked} has not been checked, so only its public API is used: "
                     "boxes stay with Kokkos, and every C++ file of those targets includes Berth")
    endif()
    if(DEFINED Berth_HAS_CUDA AND ((Kokkos_ENABLE_CUDA AND NOT Berth_HAS_CUDA) OR (Kokkos_ENABLE_HIP AND NOT Berth_HAS_HIP)))
      message(WARNING "This Berth was built without a back end for Kokkos's GPU, so those launches stay with Kokkos")
    endif()
  endfunction()

  # A Kokkos that a folder finds is visible only there and below.
  function(berth_intercept_on_found variable access)
    if(access MATCHES "MODIFIED")
      cmake_language(DEFER CALL berth_intercept_kokkos)
    endif()
  endfunction()
  variable_watch(Kokkos_FOUND berth_intercept_on_found)
  variable_watch(Kokkos_DEVICES berth_intercept_on_found)

  function(berth_intercept_finish)
    berth_intercept_kokkos()
    get_property(done GLOBAL PROPERTY BERTH_INTERCEPTED)
    if(NOT done)
      message(WARNING "Berth intercepts nothing: this project has no target Kokkos::kokkos. "
                      "If it uses Kokkos in another way, compile it with -include berth/intercept.hpp.")
    endif()
  endfunction()
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL berth_intercept_finish)
endif()

# The project may be Kokkos itself, as a part of another.
cmake_language(DEFER CALL berth_intercept_kokkos)
cmake_policy(POP)
