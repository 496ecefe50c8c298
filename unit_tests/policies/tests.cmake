berth_host_tests(
  policies/policy_test.cpp
  policies/property_test.cpp)
