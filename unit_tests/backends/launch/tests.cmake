berth_host_tests(backends/launch/names_test.cpp backends/launch/pipeline_test.cpp)

# It gets all objects of core and back ends, and none of the tools'.
add_executable(without_tools backends/launch/without_tools.cpp)
berth_own_target(without_tools)
target_link_libraries(without_tools PRIVATE berth_launch)
add_test(NAME launch.without_tools COMMAND without_tools)

add_executable(without_rtti backends/launch/without_rtti.cpp)
berth_own_target(without_rtti)
target_compile_options(without_rtti PRIVATE -fno-rtti)
target_link_libraries(without_rtti PRIVATE Berth::berth)
add_test(NAME launch.without_rtti COMMAND without_rtti)

# A setting whose planner gives no outcome for it must not compile.
add_test(NAME launch.missing_outcome
         COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -DLEAVE_ONE_OUT
                 -I${PROJECT_BINARY_DIR}/include ${CMAKE_CURRENT_LIST_DIR}/without_tools.cpp)
set_tests_properties(launch.missing_outcome PROPERTIES
  PASS_REGULAR_EXPRESSION "error: no match[^\n]*(for call to|ing function for call to object)[^\n]*Outcomes")
