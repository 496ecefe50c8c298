berth_host_tests(kernels/spread/nufft_test.cpp kernels/spread/windows_test.cpp)
berth_host_tests(kernels/spread/spread_choice_test.cpp)
berth_portable_tests(kernels/spread/spread_test.cpp kernels/spread/bucket_sort_test.cpp)
berth_portable_tests(kernels/spread/components_test.cpp kernels/spread/moving_points_test.cpp
                     kernels/spread/particle_arrays_test.cpp)
