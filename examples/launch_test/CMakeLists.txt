# A library with a CUDA kernel, and a test of its launch that needs no GPU.
cmake_minimum_required(VERSION 3.22)
set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The test poses as an H100")
project(LaunchTest LANGUAGES CXX CUDA)

find_package(Berth REQUIRED)
find_package(GTest REQUIRED CONFIG)

add_library(squares squares.cpp)
set_source_files_properties(squares.cpp PROPERTIES LANGUAGE CUDA)
target_link_libraries(squares PUBLIC Berth::berth)

enable_testing()
berth_add_kernel_test(squares_test KERNELS squares SOURCES squares_test.cpp LIBRARIES GTest::gmock_main)
