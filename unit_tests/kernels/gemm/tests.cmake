berth_host_tests(kernels/gemm/host_test.cpp)
berth_portable_tests(kernels/gemm/product_test.cpp)
