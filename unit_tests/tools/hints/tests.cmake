berth_host_tests(
  tools/hints/glob_test.cpp
  tools/hints/parse_test.cpp
  tools/hints/rules_test.cpp)
berth_portable_tests(tools/hints/any_rule_test.cpp)

add_executable(unhinted tools/hints/unhinted.cpp)
berth_own_target(unhinted)
target_link_libraries(unhinted PRIVATE Berth::berth)
find_package(Python3 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME hints.variable
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_LIST_DIR}/variable_test.py
                   $<TARGET_FILE:unhinted> $<BOOL:${BERTH_HAS_CACHE_FILES}>)
  set_tests_properties(hints.variable PROPERTIES PROCESSORS 2)
else()
  berth_skipped_test(hints.variable Python)
endif()
