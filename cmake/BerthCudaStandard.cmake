# CMake before 3.25.2 does not know that nvcc has C++20. Cached, so that a parent project sees it.
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  # CMake lists a compiler's features when the language is enabled, which may have been earlier.
  if(CMAKE_CUDA_COMPILER_LOADED AND NOT CMAKE_CUDA20_COMPILE_FEATURES)
    set(CMAKE_CUDA20_COMPILE_FEATURES cuda_std_20)
    list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
  endif()
endif()
