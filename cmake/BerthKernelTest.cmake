# berth_add_kernel_test(NAME KERNELS TARGET SOURCES FILE... [LIBRARIES LIBRARY...])
#
# Adds the program NAME and a test that runs it. Its sources get the macro BERTH_KERNELS_FILE, the
# path of the library or executable TARGET, for `berth::compiled_kernels`. That is built before the
# test, but not linked, unless it is among the LIBRARIES.
function(berth_add_kernel_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" KERNELS "SOURCES;LIBRARIES")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_KERNELS OR NOT arg_SOURCES)
    message(FATAL_ERROR "Usage: berth_add_kernel_test(NAME KERNELS TARGET SOURCES FILE... [LIBRARIES LIBRARY...])")
  endif()
  set(type "")
  if(TARGET ${arg_KERNELS})
    get_target_property(type ${arg_KERNELS} TYPE)
  endif()
  if(NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|UNKNOWN)_LIBRARY)$")
    message(FATAL_ERROR "berth_add_kernel_test: KERNELS must be the target of an executable, or of a "
                        "static or shared library, and '${arg_KERNELS}' is none")
  endif()

  add_executable(${name} ${arg_SOURCES})
  add_dependencies(${name} ${arg_KERNELS})
  target_link_libraries(${name} PRIVATE Berth::berth ${arg_LIBRARIES})
  target_compile_definitions(${name} PRIVATE "BERTH_KERNELS_FILE=\"$<TARGET_FILE:${arg_KERNELS}>\"")
  add_test(NAME ${name} COMMAND ${name})

  # The toolkit that CMake uses need not be in the PATH.
  get_filename_component(beside_compiler "${CMAKE_CUDA_COMPILER}" DIRECTORY)
  find_program(BERTH_CUOBJDUMP cuobjdump HINTS ${beside_compiler} ${CUDAToolkit_BIN_DIR})
  if(BERTH_CUOBJDUMP)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT "BERTH_CUOBJDUMP=${BERTH_CUOBJDUMP}")
  endif()
endfunction()
