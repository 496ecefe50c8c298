# The suite `gemm` of berth-bench, and its peers where they are installed.

# The kernels, which the suite `tuning` uses too.
add_library(berth_gemm_instances STATIC suites/gemm/gemm_instances.cpp)
berth_own_target(berth_gemm_instances)
if(BERTH_APPS_GPU)
  berth_portable_sources(berth_gemm_instances suites/gemm/gemm_gpu_instances.cpp)
endif()
target_link_libraries(berth_gemm_instances PUBLIC berth_apps)
target_include_directories(berth_gemm_instances PUBLIC .)

target_sources(berth-bench PRIVATE suites/gemm/gemm_suite.cpp)
target_link_libraries(berth-bench PRIVATE berth_gemm_instances)
# All that is timed is in the instances and the library.
set_source_files_properties(suites/gemm/gemm_suite.cpp suites/gemm/cublas_peer.cpp suites/gemm/openblas_peer.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)

set(has_cublas OFF)
if(BERTH_APPS_GPU STREQUAL "Cuda" AND TARGET CUDA::cublas)
  find_path(BERTH_CUBLAS_HEADERS cublas_v2.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
  if(BERTH_CUBLAS_HEADERS)
    set(has_cublas ON)
    target_sources(berth-bench PRIVATE suites/gemm/cublas_peer.cpp)
    target_link_libraries(berth-bench PRIVATE CUDA::cublas)
  endif()
endif()

find_package(OpenBLAS QUIET CONFIG)
if(OpenBLAS_FOUND)
  target_sources(berth-bench PRIVATE suites/gemm/openblas_peer.cpp)
  target_include_directories(berth-bench SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
  target_link_libraries(berth-bench PRIVATE ${OpenBLAS_LIBRARIES})
endif()

target_compile_definitions(berth-bench PRIVATE BERTH_BENCH_GEMM=1
  BERTH_BENCH_CUBLAS=$<BOOL:${has_cublas}> BERTH_BENCH_OPENBLAS=$<BOOL:${OpenBLAS_FOUND}>)
message(STATUS "Berth: GEMM peers: cuBLAS ${has_cublas}, OpenBLAS '${OpenBLAS_VERSION}'")
