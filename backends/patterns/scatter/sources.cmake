target_sources(berth PRIVATE
  backends/patterns/scatter/gpu_launch.cpp backends/patterns/scatter/gpu_planner.cpp backends/patterns/scatter/host.cpp
  backends/patterns/scatter/host_planner.cpp backends/patterns/scatter/ownership.cpp backends/patterns/scatter/outcomes.cpp)
