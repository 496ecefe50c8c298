berth_host_tests(tools/extend/extend_test.cpp)
