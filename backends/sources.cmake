target_sources(berth_launch PRIVATE
  backends/gpu/fault_table.cpp
  backends/gpu/launcher.cpp
  backends/gpu/pattern_launch.cpp
  backends/gpu/process_state.cpp
  backends/gpu/ticket_pool.cpp
  backends/gpu/user_kernel.cpp
  backends/gpu/workspace_pool.cpp
  backends/host/fiber.cpp
  backends/host/fiber_stacks.cpp
  backends/host/keep_loaded.cpp
  backends/host/loaded_objects.cpp
  backends/host/teams.cpp
  backends/launch/pipeline.cpp
  backends/patterns/scatter/counting.cpp
  backends/patterns/scatter/gpu_launch.cpp
  backends/patterns/scatter/gpu_planner.cpp
  backends/patterns/scatter/host.cpp
  backends/patterns/scatter/host_planner.cpp
  backends/patterns/scatter/outcomes.cpp
  backends/patterns/scatter/ownership.cpp
  backends/patterns/scatter/paged_copies.cpp
  backends/recording/kernel_catalog.cpp
  backends/recording/recording.cpp)
# With link-time optimisation, the note in this file could be parted from the variable it names.
set_source_files_properties(backends/gpu/process_state.cpp PROPERTIES COMPILE_OPTIONS -fno-lto)

if(BERTH_HAS_OPENMP)
  target_sources(berth_launch PRIVATE backends/openmp/openmp.cpp)
endif()
if(BERTH_HAS_CUDA)
  target_sources(berth_launch PRIVATE backends/cuda/driver.cpp backends/cuda/runtime.cpp
                 backends/cuda/user_kernel.cpp)
endif()
if(BERTH_HAS_HIP)
  target_sources(berth_launch PRIVATE backends/hip/runtime.cpp)
  set_source_files_properties(backends/hip/runtime.cpp PROPERTIES COMPILE_OPTIONS "${berth_hip_flags}")
  target_include_directories(berth_launch SYSTEM PRIVATE ${BERTH_HIP_INCLUDE_DIR})
endif()
