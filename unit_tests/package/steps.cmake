# What the scripts of this folder share.

cmake_policy(VERSION 3.22)
include(${SETTINGS})

function(step)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "" "")  # Keeps the lists within arguments.
  execute_process(COMMAND ${given_UNPARSED_ARGUMENTS} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Makes the CPack archive of `config` in WORK, and unpacks its one folder as `destination`.
function(unpack_archive config destination)
  step(${CMAKE_CPACK_COMMAND} --config ${PROJECT_BINARY_DIR}/${config}.cmake -B ${WORK}/packed)
  file(GLOB archive ${WORK}/packed/berth-*.tar.gz)
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${WORK}/unpacked)
  file(GLOB folder ${WORK}/unpacked/*)
  file(RENAME ${folder} ${destination})
  file(REMOVE_RECURSE ${WORK}/packed ${WORK}/unpacked)
endfunction()

# A git hook that runs the tests would point the commands here at the developer's own repository.
foreach(name IN ITEMS GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY)
  unset(ENV{${name}})
endforeach()

# Points the next project at the GPU toolkits of this build, by the environment and by options.
macro(use_these_toolkits options_name)
  if(BERTH_HAS_CUDA)
    list(APPEND ${options_name} -DCUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/..)
    set(ENV{CUDACXX} "${CMAKE_CUDA_COMPILER}")
    set(ENV{CUDAHOSTCXX} "${CMAKE_CUDA_HOST_COMPILER}")
    set(ENV{CUDAFLAGS} "${CMAKE_CUDA_FLAGS}")
    set(ENV{CUDAARCHS} "${CMAKE_CUDA_ARCHITECTURES}")
  endif()
  if(BERTH_HAS_HIP)
    get_filename_component(rocm ${BERTH_HIP_INCLUDE_DIR} DIRECTORY)
    set(ENV{ROCM_PATH} ${rocm})
  endif()
endmacro()
