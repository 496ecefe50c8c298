# Two shared libraries from one object, each with a copy of Berth that it shows to nobody.
add_library(guest_code OBJECT)
berth_own_target(guest_code)
berth_portable_sources(guest_code backends/guest/library.cpp)
set_target_properties(guest_code PROPERTIES POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden HIP_VISIBILITY_PRESET hidden)
target_include_directories(guest_code PRIVATE . ../apps)
target_link_libraries(guest_code PUBLIC Berth::berth)

add_library(guest_library SHARED)
add_library(guest_plugin MODULE)
foreach(library IN ITEMS guest_library guest_plugin)
  target_link_libraries(${library} PRIVATE guest_code)
  target_link_options(${library} PRIVATE LINKER:--exclude-libs=ALL LINKER:--gc-sections)
endforeach()

function(berth_link_guests target)
  target_link_libraries(${target} PRIVATE guest_library)
  target_compile_definitions(${target} PRIVATE BERTH_TEST_GUEST_PLUGIN="$<TARGET_FILE:guest_plugin>")
  add_dependencies(${target} guest_plugin)
endfunction()

berth_host_tests(backends/guest/host_test.cpp)
berth_gpu_tests(backends/guest/gpu_test.cpp)
berth_link_guests(host_tests)
foreach(gpu IN LISTS BERTH_GPUS)
  string(TOLOWER ${gpu} name)
  berth_link_guests(${name}_tests)
  if(gpu STREQUAL BERTH_APPS_GPU OR BERTH_HIP_ON_NVIDIA)
    target_compile_definitions(${name}_tests PRIVATE BERTH_TEST_GUEST_ON_GPU)
  endif()
endforeach()

# The occupancy's tests once more, as on a driver that takes no carveout with a launch.
if(BERTH_HAS_CUDA)
  gtest_discover_tests(cuda_tests TEST_PREFIX cuda.driver_12_4. TEST_FILTER "*Occupancy*:*StaysPending:UserKernels.*:LoadedKernels.Have*"
                       TEST_LIST old_driver_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 600 RESOURCE_LOCK gpu ENVIRONMENT BERTH_CUDA_DRIVER=12.4)
  if(BERTH_BUILD_PROGRAMS)
    add_test(NAME cuda.driver_misspelt COMMAND berth-cli devices)
    set_tests_properties(cuda.driver_misspelt PROPERTIES ENVIRONMENT BERTH_CUDA_DRIVER=old
      PASS_REGULAR_EXPRESSION "BERTH_CUDA_DRIVER must be a CUDA version such as 12.4, but is 'old'")
  endif()
endif()
