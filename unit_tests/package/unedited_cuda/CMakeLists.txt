# A Kokkos project that has the language CUDA: from its first line if FIRST is CUDA, or else from later on.
# It is only configured.
cmake_minimum_required(VERSION 3.22)
project(UneditedCuda LANGUAGES CXX ${FIRST})
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(Kokkos REQUIRED)
if(NOT FIRST)
  enable_language(CUDA)
endif()

add_executable(heat ${EXAMPLE}/heat.cpp)
set_source_files_properties(${EXAMPLE}/heat.cpp PROPERTIES LANGUAGE CUDA)
target_link_libraries(heat PRIVATE Kokkos::kokkos)
