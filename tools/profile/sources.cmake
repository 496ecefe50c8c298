# The profiler's part of the library. Every launch refers to its hooks, so the linker keeps it.

target_sources(berth PRIVATE
  tools/profile/advice.cpp
  tools/profile/distribution.cpp
  tools/profile/forks.cpp
  tools/profile/gpu_times.cpp
  tools/profile/hooks.cpp
  tools/profile/json.cpp
  tools/profile/json_object.cpp
  tools/profile/markers.cpp
  tools/profile/output_file.cpp
  tools/profile/processors.cpp
  tools/profile/profile.cpp
  tools/profile/recorder.cpp
  tools/profile/session.cpp
  tools/profile/settings.cpp
  tools/profile/summary.cpp
  tools/profile/text.cpp
  tools/profile/trace.cpp)
