target_sources(berth PRIVATE
  backends/scatter/gpu_launch.cpp backends/scatter/gpu_planner.cpp backends/scatter/host.cpp
  backends/scatter/host_planner.cpp backends/scatter/ownership.cpp backends/scatter/verdicts.cpp)
berth_unite_folders(berth backends/scatter)
