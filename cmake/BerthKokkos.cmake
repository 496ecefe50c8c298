# The targets Berth::kokkos and Berth::intercept. BERTH_HAS_KOKKOS says whether Berth's own targets
# can use them.

set(BERTH_ENABLE_KOKKOS AUTO CACHE STRING "The adapter for Kokkos: ON, OFF, or AUTO to detect it")
include(${CMAKE_CURRENT_LIST_DIR}/BerthKokkosBinding.cmake)

# The adapter is only headers, so it is installed whether or not this build has a Kokkos.
add_library(berth_kokkos INTERFACE)
set_target_properties(berth_kokkos PROPERTIES EXPORT_NAME kokkos)
target_link_libraries(berth_kokkos INTERFACE berth Berth::kokkos_binding)

# It takes the library only to link, since the flag for OpenMP would wake a program's own pragmas.
add_library(berth_intercept INTERFACE)
set_target_properties(berth_intercept PROPERTIES EXPORT_NAME intercept)
target_link_libraries(berth_intercept INTERFACE $<LINK_ONLY:berth> Berth::intercept_binding)
target_include_directories(berth_intercept INTERFACE
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_property(GLOBAL PROPERTY BERTH_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
set_property(GLOBAL PROPERTY BERTH_HAS_CUDA ${BERTH_HAS_CUDA})

string(TOUPPER "${BERTH_ENABLE_KOKKOS}" berth_kokkos_wanted)
set(berth_kokkos_missing "no Kokkos was found")
if(NOT berth_kokkos_wanted OR TARGET Kokkos::kokkos)
  # Nothing to look for.
elseif(PROJECT_IS_TOP_LEVEL)
  # With this component, Kokkos leaves the project's compiler alone.
  set(CMAKE_CXX_EXTENSIONS OFF)
  find_package(Kokkos QUIET CONFIG COMPONENTS separable_compilation)
elseif(NOT berth_kokkos_wanted STREQUAL "AUTO")
  find_package(Kokkos QUIET CONFIG)
endif()

set(BERTH_HAS_KOKKOS OFF)
if(berth_kokkos_wanted AND TARGET Kokkos::kokkos)
  if(PROJECT_IS_TOP_LEVEL AND (Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL
                               OR (Kokkos_ENABLE_CUDA AND NOT BERTH_HAS_CUDA)))
    set(berth_kokkos_missing "the Kokkos in ${Kokkos_DIR} needs a GPU compiler that this build does not use")
  else()
    set(BERTH_HAS_KOKKOS ON)
  endif()
endif()

if(berth_kokkos_wanted AND NOT BERTH_HAS_KOKKOS AND NOT berth_kokkos_wanted STREQUAL "AUTO")
  message(FATAL_ERROR "BERTH_ENABLE_KOKKOS is ${berth_kokkos_wanted}, but ${berth_kokkos_missing}")
elseif(BERTH_HAS_KOKKOS)
  message(STATUS "Berth: Berth::kokkos uses Kokkos ${Kokkos_VERSION}")
elseif(berth_kokkos_wanted AND PROJECT_IS_TOP_LEVEL)
  message(STATUS "Berth: nothing is built with Kokkos: ${berth_kokkos_missing}")
endif()

# Such a Kokkos gives the linker nvcc's flags. Its launcher sends only those commands to nvcc.
if(BERTH_HAS_KOKKOS AND PROJECT_IS_TOP_LEVEL AND berth_has_device_code)
  berth_kokkos_wraps_nvcc(berth_kokkos_wrapped)
  if(berth_kokkos_wrapped AND COMMAND kokkos_compilation)
    kokkos_compilation(GLOBAL)
  endif()
endif()

# A parent project may come by its Kokkos later.
if(BERTH_HAS_KOKKOS OR (berth_kokkos_wanted AND NOT PROJECT_IS_TOP_LEVEL))
  add_library(Berth::kokkos ALIAS berth_kokkos)
  add_library(Berth::intercept ALIAS berth_intercept)
  berth_bind_kokkos_when_known()
endif()

# Adds sources that include Kokkos to one of Berth's own targets: as CUDA if Kokkos has CUDA.
function(berth_kokkos_sources target)
  if(Kokkos_ENABLE_CUDA)
    berth_cuda_sources(${target} ${ARGN})
  else()
    target_sources(${target} PRIVATE ${ARGN})
  endif()
endfunction()
