# A project of its own, which scripts/check-toolchains builds with each further compiler: the
# library, and one file that uses every public header.
cmake_minimum_required(VERSION 3.22)
project(BerthToolchain LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)

set(BERTH_WERROR ON)
set(BERTH_ENABLE_OPENMP ON)
set(BERTH_ENABLE_HIP OFF)
find_package(nlohmann_json REQUIRED)
add_subdirectory(../.. berth)

foreach(library berth_launch berth)
  get_target_property(sources ${library} SOURCES)
  berth_group_by_folder(${library} ${sources})
endforeach()

add_library(every_header OBJECT)
berth_own_target(every_header)
if(BERTH_ENABLE_CUDA)
  enable_language(CUDA)
  berth_cuda_sources(every_header every_header.cpp)
else()
  target_sources(every_header PRIVATE every_header.cpp)
endif()

find_package(GTest REQUIRED CONFIG)
target_link_libraries(every_header PRIVATE Berth::berth GTest::gmock)

# Debian's Kokkos is for the host alone, and refuses nvcc.
if(NOT BERTH_ENABLE_CUDA)
  target_compile_definitions(every_header PRIVATE WITH_KOKKOS)
  target_include_directories(every_header SYSTEM PRIVATE /usr/include/trilinos)
endif()
