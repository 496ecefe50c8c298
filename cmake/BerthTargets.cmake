# Helpers for Berth's own targets. None of their settings reaches a user's.

# The target's property BERTH_GPU is the back end that apps/common/gpu.hpp names.
function(berth_own_target target)
  set_target_properties(${target} PROPERTIES BERTH_GPU "${BERTH_APPS_GPU}"
    CXX_STANDARD 20 CXX_EXTENSIONS OFF CUDA_STANDARD 20 CUDA_EXTENSIONS OFF HIP_STANDARD 20 HIP_EXTENSIONS OFF)
  # Under CMAKE_UNITY_BUILD, this combines only the files given to berth_group_by_folder. So a
  # user's unity build leaves the library's files apart.
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  target_compile_definitions(${target} PRIVATE
    BERTH_APPS_CUDA=$<STREQUAL:$<TARGET_PROPERTY:BERTH_GPU>,Cuda>
    BERTH_APPS_HIP=$<STREQUAL:$<TARGET_PROPERTY:BERTH_GPU>,Hip>)
  # Without contraction, the host rounds distances as the GPU does on every processor.
  set(flags -Wall -Wextra -Wconversion -Wshadow -ffp-contract=off)
  if(BERTH_WERROR)
    list(APPEND flags -Werror)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:HIP>:${flags};-Xarch_device;-ffp-contract=fast-honor-pragmas>")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
    list(APPEND flags -Wno-restrict)  # GCC 12 warns falsely inside std::string's operator+.
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
  list(TRANSFORM flags PREPEND -Xcompiler=)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")
endfunction()

# Under CMAKE_UNITY_BUILD, compiles these sources of a target folder by folder. A relative path
# starts in the folder that defines the target.
function(berth_group_by_folder target)
  get_target_property(root ${target} SOURCE_DIR)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${root})
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${root} OUTPUT_VARIABLE relative)
    get_filename_component(folder ./${relative} DIRECTORY)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Adds plain C++ sources to a program or a test, grouped by folder.
function(berth_cxx_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  berth_group_by_folder(${target} ${ARGN})
endfunction()

# Adds C++ sources to a target so that they compile for `gpu`, which is Cuda or Hip. CMake gives a
# file one language, so each gets a generated file that includes it, and can also compile as C++.
function(berth_gpu_sources target gpu)
  string(TOLOWER ${gpu} folder)
  set(extension cu)
  if(gpu STREQUAL "Hip" AND NOT BERTH_HIP_ON_NVIDIA)
    set(extension hip)
  endif()
  foreach(source IN LISTS ARGN)
    get_filename_component(path ${source} ABSOLUTE)
    file(RELATIVE_PATH wrapper ${CMAKE_CURRENT_SOURCE_DIR} ${path})
    cmake_path(REPLACE_EXTENSION wrapper ${extension})
    set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${folder}/${wrapper})
    file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${path}\"\n" @ONLY)
    target_sources(${target} PRIVATE ${wrapper})
    if(gpu STREQUAL "Hip" AND BERTH_HIP_ON_NVIDIA)
      set_source_files_properties(${wrapper} PROPERTIES COMPILE_OPTIONS "${berth_hip_flags}")
      target_include_directories(${target} SYSTEM PRIVATE ${BERTH_HIP_INCLUDE_DIR})
    endif()
  endforeach()
endfunction()

function(berth_cuda_sources target)
  berth_gpu_sources(${target} Cuda ${ARGN})
endfunction()

# Adds sources that launch on every back end: for the target's GPU if it has one, else as C++.
function(berth_portable_sources target)
  get_target_property(gpu ${target} BERTH_GPU)
  if(gpu)
    berth_gpu_sources(${target} ${gpu} ${ARGN})
  else()
    target_sources(${target} PRIVATE ${ARGN})
  endif()
endfunction()

# Adds a test that reports itself skipped, in place of one that this build cannot have.
# CTest takes a match of SKIP_REGULAR_EXPRESSION for a skip even if the test failed. So a test that
# runs anything uses SKIP_RETURN_CODE instead, as berth_test_on_space does.
function(berth_skipped_test name missing)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: this needs ${missing}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipped: ")
endfunction()

# Adds a test of the command in the further arguments. If `space` has no device when the test runs,
# the test is skipped and the command does not start.
function(berth_test_on_space name space)
  add_test(NAME ${name} COMMAND require_space ${space} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()
