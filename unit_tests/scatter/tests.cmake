berth_test_unit(host_tests scatter.cpp
  scatter/histogram scatter/histogram_plan scatter/planner scatter/scatter)
foreach(gpu IN LISTS BERTH_GPUS)
  string(TOLOWER ${gpu} name)
  berth_test_unit(${name}_tests scatter.gpu scatter/histogram scatter/scatter)
endforeach()
