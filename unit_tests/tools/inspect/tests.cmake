berth_host_tests(
  tools/inspect/kernel_name_test.cpp
  tools/inspect/kernels_for_test.cpp
  tools/inspect/listings_test.cpp)

find_package(Python3 QUIET COMPONENTS Interpreter)
if(NOT BERTH_BUILD_PROGRAMS OR NOT Python3_FOUND)
  berth_skipped_test(inspect.command "the programs and Python")
  return()
endif()

set(samples ${CMAKE_CURRENT_BINARY_DIR}/inspect_samples)
set(sample_files "")
# The second name gives nvcc's symbols another text for the unnamed namespace, as a rebuild may.
configure_file(${CMAKE_CURRENT_LIST_DIR}/samples.cu.in ${samples}/samples.cu COPYONLY)
configure_file(${CMAKE_CURRENT_LIST_DIR}/samples.cu.in ${samples}/moved.cu COPYONLY)

# Makes `file` by the command in the further arguments, which may name the samples before it. The
# tests count on optimised code, whatever the build's flags are.
function(berth_inspect_sample file)
  set(inputs ${ARGN})
  list(FILTER inputs INCLUDE REGEX "\\.(cu|o)$")
  list(TRANSFORM inputs PREPEND ${samples}/)
  add_custom_command(OUTPUT ${samples}/${file} DEPENDS ${inputs} WORKING_DIRECTORY ${samples} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E env --unset=NVCC_APPEND_FLAGS ${ARGN} -o ${file})
  set(sample_files ${sample_files} ${samples}/${file} PARENT_SCOPE)
endfunction()

# Runs a class of inspect_test.py.
function(berth_inspect_test name class)
  add_test(NAME inspect.${name}
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/inspect_test.py ${class}
                   $<TARGET_FILE:berth-cli> ${samples} ${CMAKE_AR} ${CMAKE_STRIP})
  set_tests_properties(inspect.${name} PROPERTIES TIMEOUT 300 ENVIRONMENT BERTH_CUOBJDUMP=${BERTH_CUOBJDUMP})
endfunction()

berth_inspect_test(bad_files BadFiles)

set(inspects_nvidia OFF)
if(BERTH_HAS_CUDA AND CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA" AND BERTH_CUOBJDUMP)
  set(inspects_nvidia ON)
  set(nvcc ${CMAKE_CUDA_COMPILER} -std=c++17 -Xcompiler=-fPIC)
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND nvcc -ccbin=${CMAKE_CUDA_HOST_COMPILER})
  endif()
  set(sm_90 -gencode=arch=compute_90,code=sm_90)
  berth_inspect_sample(nvidia.o ${nvcc} -c -gencode=arch=compute_80,code=sm_80 ${sm_90} samples.cu)
  berth_inspect_sample(grown.cubin ${nvcc} -cubin ${sm_90} -DGROWN moved.cu)
  berth_inspect_sample(relocatable.o ${nvcc} -dc ${sm_90} -DSECOND_FILE samples.cu)
  berth_inspect_sample(device_link.o ${nvcc} -dlink ${sm_90} relocatable.o)
  berth_inspect_sample(ptx.fatbin ${nvcc} -fatbin -arch=compute_90 -DSECOND_FILE samples.cu)
  berth_inspect_sample(ptx.o ${nvcc} -c -arch=compute_90 -DSECOND_FILE samples.cu)
  berth_inspect_sample(nvidia.so ${CMAKE_CXX_COMPILER} -shared nvidia.o relocatable.o device_link.o)
  berth_inspect_test(nvidia Nvidia)
  berth_inspect_test(gates Gates)
else()
  berth_skipped_test(inspect.nvidia "nvcc and cuobjdump")
  berth_skipped_test(inspect.gates "nvcc and cuobjdump")
endif()

find_program(BERTH_TEST_LLD ld.lld-19)
find_program(BERTH_TEST_BUNDLER clang-offload-bundler-19)
find_program(BERTH_TEST_READELF llvm-readelf-19)
mark_as_advanced(BERTH_TEST_LLD BERTH_TEST_BUNDLER BERTH_TEST_READELF)
set(inspects_amd OFF)
if(BERTH_TEST_CLANG AND BERTH_TEST_LLD AND BERTH_TEST_BUNDLER AND BERTH_TEST_READELF)
  set(inspects_amd ON)
  set(hip ${BERTH_TEST_CLANG} -x hip -std=c++17 -nogpuinc -nogpulib -O2 -fPIC -c --offload-arch=gfx90a)
  berth_inspect_sample(amd.o ${hip} --offload-arch=gfx1100 samples.cu)
  berth_inspect_sample(second.o ${hip} -DSECOND_FILE samples.cu)
  berth_inspect_sample(compressed.o ${hip} --offload-compress -DSECOND_FILE samples.cu)
  berth_inspect_sample(bitcode.o ${hip} -fgpu-rdc -DSECOND_FILE samples.cu)
  berth_inspect_sample(second.hsaco ${hip} --cuda-device-only --no-gpu-bundle-output -DSECOND_FILE samples.cu)
  berth_inspect_sample(amd.so ${CMAKE_CXX_COMPILER} -shared second.o amd.o)
  berth_inspect_test(amd Amd)
else()
  berth_skipped_test(inspect.amd "clang-19, clang-tools-19, lld-19 and llvm-19")
endif()

if(inspects_nvidia AND inspects_amd)
  berth_inspect_test(both_vendors BothVendors)
else()
  berth_skipped_test(inspect.both_vendors "the compilers and tools of both vendors")
endif()
add_custom_target(inspect_samples ALL DEPENDS ${sample_files})
