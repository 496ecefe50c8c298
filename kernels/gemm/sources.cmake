target_sources(berth PRIVATE
  kernels/gemm/choice.cpp kernels/gemm/host_kernel.cpp kernels/gemm/product.cpp)
set_source_files_properties(kernels/gemm/host_kernel.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
