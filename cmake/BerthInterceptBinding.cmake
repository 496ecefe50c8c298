# Makes Berth::intercept_binding: the flags that put Berth's overloads before a Kokkos's launches, and
# its allocation cache before CUDA's allocator.

# Sets `result` to the target that Kokkos::kokkos names, which may be an alias.
function(berth_real_kokkos result)
  get_target_property(real Kokkos::kokkos ALIASED_TARGET)
  if(NOT real)
    set(real Kokkos::kokkos)
  endif()
  set(${result} ${real} PARENT_SCOPE)
endfunction()

# Needs Kokkos::kokkos and Berth::kokkos_binding to be visible.
function(berth_bind_intercept global)
  berth_real_kokkos(kokkos)
  get_target_property(imported ${kokkos} IMPORTED)
  if(NOT imported)
    get_target_property(folder ${kokkos} SOURCE_DIR)
    get_directory_property(Kokkos_VERSION DIRECTORY "${folder}" DEFINITION Kokkos_VERSION)
  endif()

  set(binding Berth::intercept_binding)
  add_library(${binding} INTERFACE IMPORTED)
  set_target_properties(${binding} PROPERTIES
    INTERFACE_LINK_LIBRARIES Berth::kokkos_binding
    INTERFACE_COMPILE_FEATURES "cxx_std_20;cuda_std_20;hip_std_20"
    INTERFACE_COMPILE_DEFINITIONS BERTH_INTERCEPT)
  if(global)
    set_target_properties(${binding} PROPERTIES IMPORTED_GLOBAL ON)
  endif()
  if(DEFINED BERTH_INTERCEPT_KEEP_KOKKOS AND NOT BERTH_INTERCEPT_KEEP_KOKKOS)
    set_property(TARGET ${binding} APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS BERTH_INTERCEPT_KEEP_KOKKOS=0)
  endif()

  # The allocation cache. Berth's library may precede Kokkos's, so the linker is told to take it.
  get_property(has_cuda GLOBAL PROPERTY BERTH_HAS_CUDA)
  if(has_cuda AND Kokkos_ENABLE_CUDA)
    foreach(option IN ITEMS --wrap=cudaMalloc --wrap=cudaFree --undefined=__wrap_cudaMalloc)
      set_property(TARGET ${binding} APPEND PROPERTY INTERFACE_LINK_OPTIONS "$<HOST_LINK:LINKER:${option}>")
    endforeach()
  endif()

  set(is_cxx "$<COMPILE_LANGUAGE:CXX,CUDA,HIP>")
  # backends/kokkos/internals/version.hpp has the same versions.
  if(NOT Kokkos_VERSION MATCHES "^(3\\.4|4\\.[2-7]|5\\.0)(\\.|$)")
    set_target_properties(${binding} PROPERTIES
      INTERFACE_COMPILE_OPTIONS "$<${is_cxx}:SHELL:-include berth/intercept.hpp>"
      BERTH_UNCHECKED_KOKKOS "Kokkos ${Kokkos_VERSION}")
    return()
  endif()

  # The wrappers must precede Kokkos's headers. An imported Kokkos has those in a system folder, which
  # comes after every -I.
  get_property(include_dir GLOBAL PROPERTY BERTH_INCLUDE_DIR)
  set(wrappers "${include_dir}/berth/tools/intercept/wrappers")
  set_target_properties(${binding} PROPERTIES INTERFACE_COMPILE_OPTIONS "$<${is_cxx}:-I${wrappers}>")
  if(NOT imported)
    set(intercepted "$<IN_LIST:BERTH_INTERCEPT,$<TARGET_PROPERTY:COMPILE_DEFINITIONS>>")
    target_include_directories(${kokkos} BEFORE INTERFACE "$<BUILD_INTERFACE:$<${intercepted}:${wrappers}>>")
  endif()
endfunction()
