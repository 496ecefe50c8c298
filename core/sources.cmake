target_sources(berth_launch PRIVATE
  core/device/compiled_kernel.cpp
  core/hooks.cpp
  core/identity.cpp
  core/kernel_name.cpp
  core/plan.cpp
  core/planner/host_planner.cpp
  core/planner/outcomes.cpp
  core/planner/user_kernel.cpp
  core/properties/resolve.cpp
  core/settings.cpp
  core/support/glob.cpp
  core/support/intern.cpp
  core/type_name.cpp)
