target_sources(berth PRIVATE
  tools/extend/operation.cpp
  tools/hints/active_rules.cpp
  tools/hints/parse.cpp
  tools/hints/rule.cpp
  tools/hints/rule_set.cpp
  tools/inspect/amd.cpp
  tools/inspect/amd_metadata.cpp
  tools/inspect/binary.cpp
  tools/inspect/cuobjdump_listing.cpp
  tools/inspect/mapped_file.cpp
  tools/inspect/names.cpp
  tools/inspect/nvidia.cpp
  tools/inspect/signatures.cpp
  tools/inspect/vendor_tools.cpp
  tools/install.cpp
  tools/intercept/allocations/cache.cpp
  tools/intercept/allocations/limit.cpp
  tools/measure/sampler.cpp
  tools/measure/statistics.cpp
  tools/measure/stopwatch.cpp
  tools/measure/timer.cpp
  tools/process/read_output.cpp
  tools/process/spawn.cpp
  tools/process/temporary_folder.cpp
  tools/profile/advice.cpp
  tools/profile/distribution.cpp
  tools/profile/forks.cpp
  tools/profile/gpu_times.cpp
  tools/profile/json.cpp
  tools/profile/json_object.cpp
  tools/profile/markers.cpp
  tools/profile/observer.cpp
  tools/profile/output_file.cpp
  tools/profile/processors.cpp
  tools/profile/profile.cpp
  tools/profile/recorder.cpp
  tools/profile/session.cpp
  tools/profile/settings.cpp
  tools/profile/summary.cpp
  tools/profile/text.cpp
  tools/profile/trace.cpp
  tools/text/decode.cpp
  tools/tune/axes.cpp
  tools/tune/offline/candidate_set.cpp
  tools/tune/offline/elimination.cpp
  tools/tune/offline/progress.cpp
  tools/tune/offline/search.cpp
  tools/tune/offline/workload.cpp
  tools/tune/online/learner.cpp
  tools/tune/online/online.cpp
  tools/tune/online/registry.cpp
  tools/tune/online/stored_comparisons.cpp
  tools/tune/online/tuned_kernel.cpp
  tools/tune/stored.cpp
  tools/tune/tuning.cpp)

if(BERTH_HAS_CUDA)
  target_sources(berth PRIVATE tools/intercept/allocations/cuda_malloc.cpp)
  # Link-time optimisation does not see the calls that --wrap redirects.
  set_source_files_properties(tools/intercept/allocations/cuda_malloc.cpp PROPERTIES COMPILE_OPTIONS -fno-lto)
endif()

include(cmake/BerthCache.cmake)
