# The tuning cache's part of the library.

target_sources(berth PRIVATE
  tools/tune/cache/build_id.cpp
  tools/tune/cache/contents.cpp
  tools/tune/cache/descriptor.cpp
  tools/tune/cache/escape.cpp
  tools/tune/cache/file.cpp
  tools/tune/cache/lock.cpp
  tools/tune/cache/store.cpp)

if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.9 QUIET)
endif()
if(TARGET nlohmann_json::nlohmann_json)
  set(BERTH_HAS_CACHE_FILES ON)
  # Only its headers are taken, so an installed Berth does not depend on it. Its namespace is
  # renamed, so that the linker cannot mix it with another version in the user's program.
  target_sources(berth PRIVATE tools/tune/cache/format.cpp)
  target_include_directories(berth SYSTEM PRIVATE
    $<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>)
  set_source_files_properties(tools/tune/cache/format.cpp PROPERTIES
    COMPILE_DEFINITIONS nlohmann=berth_nlohmann)
else()
  set(BERTH_HAS_CACHE_FILES OFF)
  target_sources(berth PRIVATE tools/tune/cache/no_format.cpp)
  message(STATUS "Berth: tunings cannot be kept in a file, since nlohmann-json was not found")
endif()
