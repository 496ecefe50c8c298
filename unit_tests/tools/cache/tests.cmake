# The tuning cache's tests fork, so they have a program of their own, with no OpenMP threads in it.
if(NOT BERTH_HAS_CACHE_FILES)
  message(STATUS "Berth: the tuning cache's tests are left out, since there is no nlohmann-json")
  return()
endif()

berth_test_program(cache_tests cache
  tools/cache/file_test.cpp
  tools/cache/format_test.cpp
  tools/cache/store_test.cpp)
berth_unoptimised(cache_tests)
target_link_libraries(cache_tests PRIVATE ${CMAKE_DL_LIBS})
target_link_options(cache_tests PRIVATE LINKER:--build-id=sha1)
target_compile_definitions(cache_tests PRIVATE
  BERTH_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data" BERTH_TEST_PROGRAMS="${PROJECT_BINARY_DIR}/bin"
  BERTH_TEST_CACHE_PROBES="$<TARGET_FILE_DIR:cache_probe>")
if(BERTH_BUILD_PROGRAMS)
  berth_cxx_sources(cache_tests tools/cache/command_test.cpp)
  add_dependencies(cache_tests berth-cli)
endif()

add_executable(cache_probe tools/cache/probe.cpp)
berth_own_target(cache_probe)
target_link_libraries(cache_probe PRIVATE Berth::berth)
add_dependencies(cache_tests cache_probe)

foreach(number RANGE 1 3)
  add_library(cache_plugin_${number} MODULE tools/cache/plugin.cpp)
  berth_own_target(cache_plugin_${number})
  target_compile_definitions(cache_plugin_${number} PRIVATE BERTH_TEST_PLUGIN_NUMBER=${number})
  target_link_options(cache_plugin_${number} PRIVATE
    LINKER:--build-id=$<IF:$<EQUAL:${number},1>,0x0123abcd,none>)
  add_dependencies(cache_tests cache_plugin_${number})
endforeach()
