# The plain Kokkos example, with files around it that interception must leave alone.
cmake_minimum_required(VERSION 3.22)
project(Unedited LANGUAGES C CXX)
add_subdirectory(${EXAMPLE} example)

add_library(old_standard STATIC old_standard.cpp)
set_target_properties(old_standard PROPERTIES CXX_STANDARD 11)
target_sources(heat PRIVATE without_kokkos.cpp in_c.c)
target_link_libraries(heat PRIVATE old_standard)
