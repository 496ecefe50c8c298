foreach(package IN ITEMS CLI11 fmt nlohmann_json)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "Berth's programs need ${package}. Install it (scripts/setup does, on "
                        "Debian and Ubuntu), or configure with -DBERTH_BUILD_PROGRAMS=OFF.")
  endif()
endforeach()

add_library(berth_apps STATIC
  common/program.cpp
  libsvm/bins.cpp
  libsvm/read.cpp
  points/file.cpp
  points/generate.cpp
  points/obj.cpp
  points/ply.cpp
  points/ply_header.cpp
  points/read.cpp
  points/table.cpp
  points/table_layout.cpp
  points/text.cpp)
berth_own_target(berth_apps)
# Most of each file's time goes to compiling fmt again.
set_target_properties(berth_apps PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(berth_apps PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(berth_apps
  PUBLIC Berth::berth CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json)

if(BERTH_QUICK_BUILD)
  target_compile_options(berth_apps PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0>)
endif()

function(berth_program target name)
  add_executable(${target} ${ARGN})
  berth_own_target(${target})
  berth_stop_at_ptx(${target})
  target_link_libraries(${target} PRIVATE berth_apps)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  # Reading flags and printing their answers take far longer to optimise than to run.
  if(NOT BERTH_QUICK_BUILD)
    list(FILTER ARGN INCLUDE REGEX "^cli/|main\\.cpp$")
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
  elseif(main.cpp IN_LIST ARGN)
    set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
  endif()
endfunction()

berth_program(berth-cli berth cli/main.cpp cli/cache.cpp cli/devices.cpp)
if(BERTH_APPS_GPU)
  berth_portable_sources(berth-cli cli/verify.cpp)
endif()

berth_program(berth-neighbors berth-neighbors neighbors/main.cpp neighbors/report.cpp)
berth_portable_sources(berth-neighbors neighbors/search.cpp)

if(BERTH_QUICK_BUILD)
  berth_unite_folders(berth-cli cli)
  berth_unite_folders(berth-neighbors neighbors)
endif()
