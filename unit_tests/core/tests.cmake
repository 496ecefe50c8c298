berth_host_tests(
  core/calculator_test.cpp
  core/divider_test.cpp
  core/pattern_planner_test.cpp
  core/planner_property_test.cpp
  core/planner_test.cpp
  core/residency_test.cpp
  core/type_name_test.cpp)
