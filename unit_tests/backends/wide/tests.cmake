# wide_tests runs the portable tests on an NVIDIA GPU as if it were an MI250X, with 64 lanes and
# 64 KiB of shared memory. This folder replaces the headers of the primitives, and Hip's launcher.
if(NOT BERTH_HIP_ON_NVIDIA)
  return()
endif()

berth_test_program(wide_tests wide backends/wide/launcher.cpp)
set_target_properties(wide_tests PROPERTIES BERTH_GPU Hip CUDA_ARCHITECTURES OFF)
target_include_directories(wide_tests BEFORE PRIVATE backends/wide)

# As for compute capability 7.5, where the kernels take the same branches as for AMD.
foreach(architecture IN LISTS CMAKE_CUDA_ARCHITECTURES)
  if(architecture MATCHES "^([0-9]+)(-real)?$")
    target_compile_options(wide_tests PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-gencode=arch=compute_75$<COMMA>code=sm_${CMAKE_MATCH_1}>)
  endif()
endforeach()
