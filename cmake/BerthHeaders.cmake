# Lays the source folders out as <berth/...> in the build tree, as they are once installed.

set(BERTH_HEADER_FOLDERS core policies backends tools kernels)
set(BERTH_UMBRELLA_HEADERS tools/berth.hpp tools/extend.hpp tools/matchers.hpp kernels/bvh.hpp
                           kernels/gemm.hpp kernels/histogram.hpp kernels/neighbors.hpp
                           kernels/spread.hpp)
if(EXISTS ${PROJECT_SOURCE_DIR}/tools/kokkos.hpp)
  list(APPEND BERTH_UMBRELLA_HEADERS tools/kokkos.hpp tools/intercept.hpp)
endif()

set(berth_include ${PROJECT_BINARY_DIR}/include/berth)
configure_file(${PROJECT_SOURCE_DIR}/core/config.hpp.in ${berth_include}/config.hpp)

# <berth/berth.hpp> takes every property from this list, so that a new one needs only its own file.
file(GLOB berth_properties CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/policies/properties/*.hpp)
list(TRANSFORM berth_properties REPLACE ".+" "#include <berth/\\0>\n")
list(JOIN berth_properties "" berth_properties)
file(CONFIGURE OUTPUT ${berth_include}/properties.hpp CONTENT "#pragma once\n\n${berth_properties}" @ONLY)

foreach(path IN LISTS BERTH_HEADER_FOLDERS BERTH_UMBRELLA_HEADERS)
  get_filename_component(name ${path} NAME)
  # A link that is right stays, since a linter may be reading through it.
  set(linked "")
  if(IS_SYMLINK ${berth_include}/${name})
    file(READ_SYMLINK ${berth_include}/${name} linked)
  endif()
  if(NOT linked STREQUAL "${PROJECT_SOURCE_DIR}/${path}")
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${path} ${berth_include}/${name} SYMBOLIC)
  endif()
endforeach()
