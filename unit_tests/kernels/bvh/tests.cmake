berth_portable_tests(kernels/bvh/bvh_test.cpp)
