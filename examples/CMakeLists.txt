# Each example is also a test of what it prints.
function(berth_example name expected)
  add_executable(example_${name})
  berth_portable_sources(example_${name} ${name}.cpp)
  berth_own_target(example_${name})
  target_link_libraries(example_${name} PRIVATE Berth::berth)
  add_test(NAME example.${name} COMMAND example_${name})
  set_tests_properties(example.${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "${expected}" SKIP_REGULAR_EXPRESSION "no CUDA device is available")
endfunction()

berth_example(occupancy "DesiredOccupancy.*12 squared is 144")
berth_example(compaction "333334 are kept, and the largest is 999999")
berth_example(team_scratch "starts with 299")
