foreach(package IN ITEMS CLI11 fmt nlohmann_json)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "Berth's programs need ${package}. Install it (scripts/setup does, on "
                        "Debian and Ubuntu), or configure with -DBERTH_BUILD_PROGRAMS=OFF.")
  endif()
endforeach()

add_library(berth_apps STATIC)
berth_cxx_sources(berth_apps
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
target_include_directories(berth_apps PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(berth_apps
  PUBLIC Berth::berth CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json)

function(berth_program target name)
  add_executable(${target})
  berth_own_target(${target})
  berth_cxx_sources(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE berth_apps)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

# For code that reads flags and prints answers, which takes far longer to optimise than to run.
set(quick_to_compile $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O1>)

berth_program(berth-cli berth cli/main.cpp cli/cache.cpp cli/devices.cpp
  cli/inspect/baseline.cpp
  cli/inspect/command.cpp
  cli/inspect/gates.cpp
  cli/inspect/json.cpp
  cli/inspect/rating.cpp
  cli/inspect/table.cpp
  cli/tune/caches.cpp
  cli/tune/command.cpp
  cli/tune/comparison.cpp
  cli/tune/environment.cpp
  cli/tune/experiment.cpp
  cli/tune/input.cpp
  cli/tune/json.cpp
  cli/tune/output.cpp
  cli/tune/process.cpp
  cli/tune/profiles.cpp
  cli/tune/results.cpp
  cli/tune/rows.cpp
  cli/tune/table.cpp
  cli/tune/work_folder.cpp)
target_compile_options(berth-cli PRIVATE ${quick_to_compile})
if(BERTH_APPS_GPU)
  berth_portable_sources(berth-cli cli/verify.cpp)
endif()

berth_program(berth-neighbors berth-neighbors neighbors/main.cpp neighbors/report.cpp)
berth_portable_sources(berth-neighbors neighbors/search.cpp neighbors/cluster.cpp)
set_source_files_properties(neighbors/main.cpp PROPERTIES COMPILE_OPTIONS ${quick_to_compile})
