# A Kokkos project that knows nothing of Berth. docs/interception.md builds it with one more option.
cmake_minimum_required(VERSION 3.22)
project(Heat LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
find_package(Kokkos REQUIRED)

# Only a Kokkos that was built with CMake's own support for CUDA needs this.
if(Kokkos_COMPILE_LANGUAGE STREQUAL "CUDA")
  enable_language(CUDA)
  set_source_files_properties(heat.cpp PROPERTIES LANGUAGE CUDA)
endif()

add_executable(heat heat.cpp)
target_link_libraries(heat PRIVATE Kokkos::kokkos)
