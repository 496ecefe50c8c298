# Helpers for Berth's own targets. None of their settings reaches a user's.

function(berth_own_target target)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 20 CXX_EXTENSIONS OFF CUDA_STANDARD 20 CUDA_EXTENSIONS OFF)
  # Without contraction, the host rounds distances as the GPU does on every processor.
  set(flags -Wall -Wextra -Wconversion -Wshadow -ffp-contract=off)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
    list(APPEND flags -Wno-restrict)  # GCC 12 warns falsely inside std::string's operator+.
  endif()
  if(BERTH_WERROR)
    list(APPEND flags -Werror)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
  list(TRANSFORM flags PREPEND -Xcompiler=)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")
endfunction()

# Adds C++ sources to a target so that they compile as CUDA. Each gets a generated .cu file that
# includes it, so the same source can also compile as plain C++.
function(berth_cuda_sources target)
  foreach(source IN LISTS ARGN)
    get_filename_component(path ${source} ABSOLUTE)
    get_filename_component(name ${source} NAME_WE)
    set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/cuda/${name}.cu)
    file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${path}\"  // NOLINT\n" @ONLY)
    target_sources(${target} PRIVATE ${wrapper})
  endforeach()
endfunction()

# Adds sources that launch on every back end: as CUDA if there is CUDA, else as C++.
function(berth_portable_sources target)
  if(BERTH_HAS_CUDA)
    berth_cuda_sources(${target} ${ARGN})
  else()
    target_sources(${target} PRIVATE ${ARGN})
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
