# The second test reads the example's file, which needs the vendor's tools and no GPU.
berth_example(inspect ${BERTH_CHOSEN_SPACE} "The sum is 8550")

find_program(BERTH_CUOBJDUMP cuobjdump HINTS ${CUDAToolkit_BIN_DIR})
find_program(BERTH_LLVM_READELF NAMES llvm-readelf-19 llvm-readelf HINTS ${BERTH_HIP_INCLUDE_DIR}/../llvm/bin)
mark_as_advanced(BERTH_LLVM_READELF)
if(BERTH_APPS_GPU STREQUAL "Hip" AND NOT BERTH_HIP_ON_NVIDIA)
  set(inspect_tool ${BERTH_LLVM_READELF})
else()
  set(inspect_tool ${BERTH_CUOBJDUMP})
endif()

if(BERTH_BUILD_PROGRAMS AND BERTH_APPS_GPU AND inspect_tool)
  set(rows "Ramp/Fill .for, range of long.*Ramp/Sum .reduce, range of long.*Smooth .for, range of long, one item")
  add_test(NAME example.inspect.table
           COMMAND ${CMAKE_COMMAND} "-DEXPECTED=${rows}" -P ${PROJECT_SOURCE_DIR}/unit_tests/support/expect_output.cmake
                   -- $<TARGET_FILE:berth-cli> inspect $<TARGET_FILE:example_inspect>)
  set_tests_properties(example.inspect.table PROPERTIES ENVIRONMENT BERTH_CUOBJDUMP=${BERTH_CUOBJDUMP})
else()
  berth_skipped_test(example.inspect.table "the programs, a GPU back end, and cuobjdump or llvm-readelf")
endif()
