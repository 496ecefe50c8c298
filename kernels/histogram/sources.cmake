target_sources(berth PRIVATE
  kernels/histogram/host.cpp kernels/histogram/host_plan.cpp kernels/histogram/host_rows.cpp
  kernels/histogram/job.cpp kernels/histogram/packing.cpp kernels/histogram/slicing.cpp)
