# CTest reads this once it has listed host_tests. Those on a space without threads need one core.
foreach(test IN LISTS host_tests_TESTS)
  if(test MATCHES "<berth::(Serial|Recording)>$")
    set_tests_properties("${test}" PROPERTIES PROCESSORS 1)
  endif()
endforeach()
