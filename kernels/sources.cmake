target_sources(berth PRIVATE
  kernels/gemm/choice.cpp
  kernels/gemm/host_kernel.cpp
  kernels/gemm/product.cpp
  kernels/histogram/host.cpp
  kernels/histogram/host_plan.cpp
  kernels/histogram/host_rows.cpp
  kernels/histogram/job.cpp
  kernels/histogram/packing.cpp
  kernels/histogram/slicing.cpp
  kernels/neighbors/bvh/morton.cpp
  kernels/neighbors/cell_list/layout.cpp
  kernels/neighbors/choice.cpp
  kernels/neighbors/report.cpp
  kernels/neighbors/sample.cpp
  kernels/spread/box_shapes.cpp
  kernels/spread/buckets.cpp
  kernels/spread/calibrate.cpp
  kernels/spread/choice.cpp
  kernels/spread/colours.cpp
  kernels/spread/components.cpp
  kernels/spread/costs.cpp
  kernels/spread/fitted_window.cpp
  kernels/spread/fourier.cpp
  kernels/spread/grids.cpp
  kernels/spread/host.cpp
  kernels/spread/prolate.cpp
  kernels/spread/report.cpp
  kernels/spread/shapes.cpp
  kernels/spread/step_costs.cpp
  kernels/spread/survey.cpp
  kernels/spread/windows.cpp)
set_source_files_properties(kernels/gemm/host_kernel.cpp kernels/spread/host.cpp PROPERTIES
  COMPILE_OPTIONS -ffp-contract=fast)
