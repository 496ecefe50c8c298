# Helpers for Berth's own targets. None of their settings reaches a user's.

# The target's property BERTH_GPU is the back end that apps/common/gpu.hpp names.
function(berth_own_target target)
  set_target_properties(${target} PROPERTIES BERTH_GPU "${BERTH_APPS_GPU}"
    CXX_STANDARD 20 CXX_EXTENSIONS OFF CUDA_STANDARD 20 CUDA_EXTENSIONS OFF HIP_STANDARD 20 HIP_EXTENSIONS OFF)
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

# Adds C++ sources to a target so that they compile for `gpu`, which is Cuda or Hip. Each gets a
# generated file that includes it, so the same source can also compile as plain C++.
# With BERTH_UNITE_GPU_SOURCES, all of a target share one, which is less work but uses only one core.
function(berth_gpu_sources target gpu)
  string(TOLOWER ${gpu} folder)
  set(extension cu)
  if(gpu STREQUAL "Hip" AND NOT BERTH_HIP_ON_NVIDIA)
    set(extension hip)
  endif()
  foreach(source IN LISTS ARGN)
    get_filename_component(path ${source} ABSOLUTE)
    get_filename_component(name ${source} NAME_WE)
    set(line "#include \"${path}\"  // NOLINT\n")
    if(BERTH_UNITE_GPU_SOURCES)
      set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${folder}/${target}.${extension})
      get_property(begun TARGET ${target} PROPERTY BERTH_${gpu}_LINES SET)
      set_property(TARGET ${target} APPEND_STRING PROPERTY BERTH_${gpu}_LINES "${line}")
      if(NOT begun)
        file(GENERATE OUTPUT ${wrapper} CONTENT "$<TARGET_PROPERTY:${target},BERTH_${gpu}_LINES>")
      endif()
    else()
      set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${folder}/${name}.${extension})
      file(CONFIGURE OUTPUT ${wrapper} CONTENT "${line}" @ONLY)
    endif()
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

# With BERTH_QUICK_BUILD, the target's CUDA code is compiled only as far as PTX. The tests take the
# same kernels through ptxas.
function(berth_stop_at_ptx target)
  if(BERTH_QUICK_BUILD AND CMAKE_CUDA_ARCHITECTURES MATCHES "^[0-9]+")
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES ${CMAKE_MATCH_0}-virtual)
  endif()
endfunction()

# Compiles the target's sources in each of the folders as one, since most of a file's time goes to
# the headers that all share. A file with flags of its own stays apart.
function(berth_unite_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "^${folder}/")
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
