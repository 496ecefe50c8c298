# Finds HIP, for Berth's build and for a project that uses an installed Berth.

# Sets BERTH_HIP_INCLUDE_DIR, and where AMD's runtime is there, defines Berth::hip_runtime.
function(berth_find_hip)
  set(hints ${ROCM_PATH} ENV ROCM_PATH ENV HIP_PATH)
  find_path(BERTH_HIP_INCLUDE_DIR hip/hip_runtime_api.h HINTS ${hints} PATHS /opt/rocm PATH_SUFFIXES include)
  if(NOT BERTH_HIP_INCLUDE_DIR OR TARGET Berth::hip_runtime)
    return()
  endif()
  find_library(BERTH_HIP_LIBRARY amdhip64 HINTS ${BERTH_HIP_INCLUDE_DIR}/.. PATH_SUFFIXES lib lib64)
  if(BERTH_HIP_LIBRARY)
    add_library(Berth::hip_runtime UNKNOWN IMPORTED GLOBAL)
    set_target_properties(Berth::hip_runtime PROPERTIES
      IMPORTED_LOCATION ${BERTH_HIP_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${BERTH_HIP_INCLUDE_DIR})
  endif()
endfunction()

# Sets BERTH_HIP_COMPILER to the user's choice, or to a Clang that can compile Berth as HIP.
function(berth_find_hip_compiler)
  if(CMAKE_HIP_COMPILER)
    set(BERTH_HIP_COMPILER ${CMAKE_HIP_COMPILER} PARENT_SCOPE)
  elseif(DEFINED ENV{HIPCXX})
    set(BERTH_HIP_COMPILER $ENV{HIPCXX} PARENT_SCOPE)
  else()
    find_program(BERTH_HIP_COMPILER clang++ HINTS ${BERTH_HIP_INCLUDE_DIR}/../llvm/bin NO_DEFAULT_PATH)
    find_program(BERTH_HIP_COMPILER NAMES amdclang++ clang++-19 clang++-20 clang++-21 clang++-18)
  endif()
endfunction()

# `enable_language(HIP)`, also with Debian's packages, whose layout CMake and Clang do not know.
macro(berth_enable_hip_language)
  berth_find_hip()
  berth_find_hip_compiler()
  if(BERTH_HIP_COMPILER AND NOT CMAKE_HIP_COMPILER AND NOT DEFINED ENV{HIPCXX})
    set(CMAKE_HIP_COMPILER ${BERTH_HIP_COMPILER})
  endif()
  get_filename_component(berth_rocm "${BERTH_HIP_INCLUDE_DIR}" DIRECTORY)
  get_filename_component(berth_bitcode "${BERTH_HIP_LIBRARY}/../amdgcn/bitcode" ABSOLUTE)
  if(EXISTS ${berth_bitcode} AND NOT EXISTS ${berth_rocm}/lib/cmake/hip-lang)
    set(CMAKE_HIP_COMPILER_ROCM_ROOT ${CMAKE_BINARY_DIR}/berth_rocm)
    file(CONFIGURE OUTPUT ${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib/cmake/hip-lang/hip-lang-config.cmake CONTENT
"if(NOT TARGET hip-lang::device)
  add_library(hip-lang::device INTERFACE IMPORTED GLOBAL)
  target_link_libraries(hip-lang::device INTERFACE \"${BERTH_HIP_LIBRARY}\")
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
")
    if(NOT CMAKE_HIP_FLAGS MATCHES "--rocm-path")
      string(APPEND CMAKE_HIP_FLAGS " $ENV{HIPFLAGS} --rocm-path=${berth_rocm} --rocm-device-lib-path=${berth_bitcode}")
    endif()
  endif()
  enable_language(HIP)
  if(NOT CMAKE_HIP_COMPILER_ID)
    message(FATAL_ERROR "${CMAKE_HIP_COMPILER} cannot build a HIP program. It needs the lld and the "
                        "clang-offload-bundler of its own version, which Debian has in lld-N and clang-tools-N. "
                        "Install them and use a new build folder, or configure with -DBERTH_ENABLE_HIP=OFF.")
  endif()
endmacro()
