# Finds the back ends, and decides berth::DefaultHostSpace and berth::DefaultSpace.

find_package(Threads REQUIRED)

# Only the programs and tests have device code of their own.
set(berth_has_device_code OFF)
if(BERTH_BUILD_PROGRAMS OR (PROJECT_IS_TOP_LEVEL AND BUILD_TESTING))
  set(berth_has_device_code ON)
endif()

# Sets BERTH_HAS_<name> from BERTH_ENABLE_<name> and from whether the back end was found.
function(berth_decide_backend name found missing)
  string(TOUPPER "${BERTH_ENABLE_${name}}" wanted)
  if(wanted AND NOT found AND NOT wanted STREQUAL "AUTO")
    message(FATAL_ERROR "BERTH_ENABLE_${name} is ${wanted}, but ${missing}")
  elseif(wanted AND NOT found)
    message(STATUS "Berth: no ${name} back end: ${missing}")
  endif()
  if(wanted AND found)
    set(BERTH_HAS_${name} ON PARENT_SCOPE)
  else()
    set(BERTH_HAS_${name} OFF PARENT_SCOPE)
  endif()
endfunction()

if(BERTH_ENABLE_OPENMP)
  find_package(OpenMP QUIET COMPONENTS CXX)
endif()
berth_decide_backend(OPENMP "${OpenMP_CXX_FOUND}" "the C++ compiler has no OpenMP")

if(BERTH_ENABLE_CUDA)
  find_package(CUDAToolkit 12.4 QUIET)
endif()
berth_decide_backend(CUDA "${CUDAToolkit_FOUND}" "no CUDA toolkit 12.4 or newer was found")

if(BERTH_HAS_CUDA)
  include(${CMAKE_CURRENT_LIST_DIR}/BerthCudaStandard.cmake)

  # Decided once, so that later runs neither change it nor take the default below for a choice.
  if(NOT DEFINED BERTH_CUDA_TARGETED)
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE berth_gpus RESULT_VARIABLE berth_no_gpu ERROR_QUIET)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" berth_gpus "${berth_gpus}")
    if(berth_no_gpu)
      set(berth_gpus "")
    endif()
    list(TRANSFORM berth_gpus REPLACE "\\." "")
    list(REMOVE_DUPLICATES berth_gpus)
    set(BERTH_PRESENT_GPUS "${berth_gpus}" CACHE INTERNAL "The architectures of this machine's GPUs")
    if(berth_gpus OR DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
      set(BERTH_CUDA_TARGETED ON CACHE INTERNAL "Whether a GPU is present or was named")
    else()
      set(BERTH_CUDA_TARGETED OFF CACHE INTERNAL "Whether a GPU is present or was named")
    endif()
  endif()

  if(berth_has_device_code)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      if(BERTH_PRESENT_GPUS)
        set(CMAKE_CUDA_ARCHITECTURES ${BERTH_PRESENT_GPUS})
      else()
        set(CMAKE_CUDA_ARCHITECTURES 80)  # With PTX, which later GPUs compile when they load it.
      endif()
    endif()
    if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
      set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
    endif()
    enable_language(CUDA)
  endif()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/BerthHipBackend.cmake)

set(berth_spaces Serial)
if(BERTH_HAS_OPENMP)
  list(APPEND berth_spaces OpenMP)
endif()
list(GET berth_spaces -1 BERTH_HOST_SPACE)

# A toolkit alone, with no GPU present or named, does not make its space the default: no program
# that relied on the default could run.
set(BERTH_GPUS "")
set(berth_meant "")
foreach(gpu IN ITEMS Cuda Hip)
  string(TOUPPER ${gpu} name)
  string(TOUPPER "${BERTH_ENABLE_${name}}" wanted)
  if(BERTH_HAS_${name})
    list(APPEND BERTH_GPUS ${gpu})
    if(BERTH_${name}_TARGETED OR NOT wanted STREQUAL "AUTO")
      list(APPEND berth_meant ${gpu})
    endif()
  endif()
endforeach()
list(APPEND berth_spaces ${BERTH_GPUS})

if(BERTH_DEFAULT_SPACE IN_LIST berth_spaces)
  set(BERTH_CHOSEN_SPACE ${BERTH_DEFAULT_SPACE})
elseif(NOT BERTH_DEFAULT_SPACE STREQUAL "AUTO")
  message(FATAL_ERROR "BERTH_DEFAULT_SPACE is ${BERTH_DEFAULT_SPACE}, but this build has: ${berth_spaces}")
elseif(berth_meant)
  list(GET berth_meant 0 BERTH_CHOSEN_SPACE)
else()
  set(BERTH_CHOSEN_SPACE ${BERTH_HOST_SPACE})
endif()

# The programs and examples are built for one GPU back end.
set(BERTH_APPS_GPU "")
if(BERTH_CHOSEN_SPACE IN_LIST BERTH_GPUS)
  set(BERTH_APPS_GPU ${BERTH_CHOSEN_SPACE})
elseif(BERTH_GPUS)
  list(APPEND berth_meant ${BERTH_GPUS})
  list(GET berth_meant 0 BERTH_APPS_GPU)
endif()

list(JOIN berth_spaces ", " berth_spaces)
message(STATUS "Berth: back ends ${berth_spaces}; DefaultSpace is ${BERTH_CHOSEN_SPACE}")
