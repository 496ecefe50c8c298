berth_host_tests(
  backends/host/faults_test.cpp
  backends/host/host_test.cpp
  backends/host/kokkos_team_size_test.cpp
  backends/host/launcher_test.cpp
  backends/host/patterns_test.cpp
  backends/host/recording_test.cpp
  backends/host/workspace_test.cpp)
