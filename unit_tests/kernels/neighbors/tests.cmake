berth_portable_tests(kernels/neighbors/bvh_test.cpp kernels/neighbors/index_test.cpp
                     kernels/neighbors/boxes_test.cpp)
berth_host_tests(kernels/neighbors/choice_test.cpp)
