# Ties Berth::kokkos to the Kokkos of the user's project, in an installed Berth and in a subproject.
#
# Finding Kokkos changes a project: it may turn C++ extensions off and send every compilation through
# its launcher. So Berth::kokkos only names the target Berth::kokkos_binding, which is made once the
# project has a Kokkos of its own, or has turned out to need one.

cmake_policy(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/BerthInterceptBinding.cmake)

# Debian's Kokkos::kokkos names an include folder that does not exist.
function(berth_mend_kokkos)
  get_target_property(imported Kokkos::kokkos IMPORTED)
  get_target_property(folder Kokkos::kokkos INTERFACE_INCLUDE_DIRECTORIES)
  if(imported AND Kokkos_DIR AND folder MATCHES "^/[^;]*$" AND NOT EXISTS "${folder}")
    file(REAL_PATH "${Kokkos_DIR}" package)
    get_filename_component(folder "${package}/../../../../include/trilinos" ABSOLUTE)
    if(EXISTS "${folder}/Kokkos_Core.hpp")
      set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folder}")
    endif()
  endif()
endfunction()

# Sets `result` to whether this Kokkos has .cpp files compiled by nvcc, through nvcc_wrapper.
# Its variables may be out of scope, so its flags are read.
function(berth_kokkos_wraps_nvcc result)
  set(${result} OFF PARENT_SCOPE)
  foreach(target IN ITEMS Kokkos::kokkos Kokkos::kokkoscore)
    if(TARGET ${target})
      get_target_property(options ${target} INTERFACE_COMPILE_OPTIONS)
      if(options MATCHES "COMPILE_LANGUAGE:CXX>:([^>]*;)?(-arch=sm_|[-a-z]*-extended-lambda)")
        set(${result} ON PARENT_SCOPE)
      endif()
    endif()
  endforeach()
endfunction()

# Sets `result` to whether Berth::kokkos can be named outside the folder that made it.
function(berth_kokkos_is_global result)
  get_target_property(imported Berth::kokkos IMPORTED)
  get_target_property(global Berth::kokkos IMPORTED_GLOBAL)
  if(global OR NOT imported)
    set(${result} ON PARENT_SCOPE)
  else()
    set(${result} OFF PARENT_SCOPE)
  endif()
endfunction()

# Needs Kokkos::kokkos to be visible.
function(berth_bind_kokkos)
  if(TARGET Berth::kokkos_binding)
    return()
  endif()
  berth_mend_kokkos()
  berth_kokkos_is_global(global)
  berth_kokkos_wraps_nvcc(wrapped)
  set(by_nvcc "$<OR:$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>,$<AND:$<BOOL:${wrapped}>,$<COMPILE_LANGUAGE:CXX>>>")
  add_library(Berth::kokkos_binding INTERFACE IMPORTED)
  set_target_properties(Berth::kokkos_binding PROPERTIES
    INTERFACE_LINK_LIBRARIES Kokkos::kokkos
    INTERFACE_COMPILE_OPTIONS "$<${by_nvcc}:--extended-lambda;--expt-relaxed-constexpr>")
  if(global)
    set_target_properties(Berth::kokkos_binding PROPERTIES IMPORTED_GLOBAL ON)
  endif()
  berth_bind_intercept(${global})

  # A Kokkos with OpenMP needs it in every file, but asks for it only in those of the language CXX.
  if(TARGET Kokkos::kokkoscore)
    get_target_property(libraries Kokkos::kokkoscore INTERFACE_LINK_LIBRARIES)
    if("OpenMP::OpenMP_CXX" IN_LIST libraries)
      set_property(TARGET Berth::kokkos_binding APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
        "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=${OpenMP_CXX_FLAGS}>")
    endif()
  endif()

  # A kernel can be launched only through the CUDA runtime that it was registered with, and the
  # runtime that is linked first serves the whole program or shared library. Where Kokkos has chosen
  # the shared one, that must be it. Direct libraries, new in CMake 3.24, precede Berth's own.
  if(TARGET Kokkos::CUDA)
    get_target_property(runtime Kokkos::CUDA INTERFACE_LINK_LIBRARIES)
    if("CUDA::cudart" IN_LIST runtime AND TARGET CUDA::cudart)
      set_target_properties(Berth::kokkos_binding PROPERTIES INTERFACE_LINK_LIBRARIES_DIRECT CUDA::cudart)
    endif()
  endif()
endfunction()

# Sets `result` to a target in or below `folder` that links Berth::kokkos or Berth::intercept,
# or to nothing.
function(berth_find_kokkos_user result folder)
  get_directory_property(built DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  get_directory_property(imported DIRECTORY "${folder}" IMPORTED_TARGETS)
  foreach(target IN LISTS built imported)
    if(TARGET ${target})
      get_property(own TARGET ${target} PROPERTY LINK_LIBRARIES)
      get_property(passed_on TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
      if("${own};${passed_on};" MATCHES "Berth::(kokkos|intercept)[;>,]")
        set(${result} ${target} PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
  set(user "")
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    if(user STREQUAL "" AND NOT child STREQUAL folder)
      berth_find_kokkos_user(user "${child}")
    endif()
  endforeach()
  set(${result} "${user}" PARENT_SCOPE)
endfunction()

# Runs at the end of a folder, and then of each parent that can name Berth::kokkos.
function(berth_settle_kokkos)
  if(TARGET Berth::kokkos_binding)
    return()
  endif()
  if(NOT TARGET Kokkos::kokkos)
    berth_kokkos_is_global(global)
    get_directory_property(parent PARENT_DIRECTORY)
    if(global AND parent)
      cmake_language(DEFER DIRECTORY "${parent}" CALL berth_settle_kokkos)
      return()
    endif()
    berth_find_kokkos_user(user "${CMAKE_CURRENT_SOURCE_DIR}")
    if(user STREQUAL "")
      return()
    endif()
    set(CMAKE_CXX_EXTENSIONS OFF)  # Or Kokkos would cache this, and the next run would differ.
    find_package(Kokkos QUIET CONFIG)
    if(NOT TARGET Kokkos::kokkos)
      message(FATAL_ERROR "${user} links Berth::kokkos, but no Kokkos was found. "
                          "Set Kokkos_ROOT to where it is installed.")
    endif()
  endif()
  berth_bind_kokkos()
endfunction()

function(berth_bind_kokkos_when_known)
  if(TARGET Kokkos::kokkos)
    berth_bind_kokkos()
  else()
    cmake_language(DEFER CALL berth_settle_kokkos)
  endif()
endfunction()
