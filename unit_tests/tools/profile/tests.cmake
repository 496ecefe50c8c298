# The profiler's parts are tested in one program. What a user sees is tested from Python, on programs
# that know nothing of the profiler but berth::Region.

berth_test_program(profile_tests profile
  tools/profile/advice_test.cpp
  tools/profile/gpu_times_test.cpp
  tools/profile/records_test.cpp)
berth_unoptimised(profile_tests)

add_executable(profile_probe tools/profile/probe.cpp)
add_library(profile_roctx MODULE tools/profile/roctx.cpp)
set_target_properties(profile_roctx PROPERTIES
  OUTPUT_NAME rocprofiler-sdk-roctx LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/rocm/lib)
berth_own_target(profile_probe)
berth_own_target(profile_roctx)
target_link_libraries(profile_probe PRIVATE Berth::berth)

if(BERTH_APPS_GPU)
  add_executable(profile_gpu_probe)
  berth_own_target(profile_gpu_probe)
  berth_portable_sources(profile_gpu_probe tools/profile/gpu_probe.cpp)
  target_include_directories(profile_gpu_probe PRIVATE ../apps)
  target_link_libraries(profile_gpu_probe PRIVATE Berth::berth)
endif()

add_executable(profile_plugin_host tools/profile/plugin_host.cpp)
berth_own_target(profile_plugin_host)
target_link_libraries(profile_plugin_host PRIVATE ${CMAKE_DL_LIBS})
foreach(number RANGE 1 2)
  add_library(profile_plugin_${number} MODULE)
  berth_own_target(profile_plugin_${number})
  berth_portable_sources(profile_plugin_${number} tools/profile/plugin.cpp)
  target_compile_definitions(profile_plugin_${number} PRIVATE BERTH_TEST_PLUGIN_NUMBER=${number})
  target_include_directories(profile_plugin_${number} PRIVATE ../apps)
  target_link_libraries(profile_plugin_${number} PRIVATE Berth::berth)
  # The loader never unloads a library that has one of GCC's unique symbols to itself.
  target_compile_options(profile_plugin_${number} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>
    $<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<CXX_COMPILER_ID:GNU>>:-Xcompiler=-fno-gnu-unique>
    $<$<COMPILE_LANGUAGE:CXX>:-O0>)
endforeach()

find_program(BERTH_PYTHON python3)
foreach(part IN ITEMS Launches Outputs Threads Kernels Plugins Gpu GpuPlugins)
  if(BERTH_PYTHON)
    add_test(NAME profile.${part}
             COMMAND ${BERTH_PYTHON} -B ${CMAKE_CURRENT_LIST_DIR}/profile_test.py -v ${part})
    set_tests_properties(profile.${part} PROPERTIES
      SKIP_RETURN_CODE 77 TIMEOUT 600 PROCESSORS 2 ENVIRONMENT BERTH_TEST_BUILD=${PROJECT_BINARY_DIR})
  else()
    berth_skipped_test(profile.${part} python3)
  endif()
endforeach()
set_tests_properties(profile.Gpu profile.GpuPlugins profile.Kernels PROPERTIES RESOURCE_LOCK gpu)
