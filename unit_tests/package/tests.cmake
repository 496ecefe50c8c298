# package.WAY.WITH builds and runs the project in user/, which takes Berth in one of four ways.
# The cases of a way share a build folder, and so do both ways that compile Berth itself.

find_package(Git QUIET)
set(package_work ${CMAKE_CURRENT_BINARY_DIR}/package)
set(package_settings ${CMAKE_CURRENT_BINARY_DIR}/package_settings.cmake)

set(settings "")
foreach(name IN ITEMS
        PROJECT_SOURCE_DIR PROJECT_BINARY_DIR BERTH_BUILD_PROGRAMS BERTH_WERROR
        BERTH_HAS_CACHE_FILES BERTH_HAS_OPENMP BERTH_HAS_CUDA BERTH_PRESENT_GPUS
        BERTH_HAS_HIP BERTH_HIP_PLATFORM BERTH_HIP_INCLUDE_DIR CMAKE_HIP_COMPILER CMAKE_HIP_ARCHITECTURES
        CMAKE_GENERATOR CMAKE_BUILD_TYPE CMAKE_CXX_COMPILER CMAKE_CXX_FLAGS
        CMAKE_CUDA_COMPILER CMAKE_CUDA_HOST_COMPILER CMAKE_CUDA_FLAGS CMAKE_CUDA_ARCHITECTURES CUDAToolkit_BIN_DIR
        CMAKE_PREFIX_PATH CMAKE_NM CMAKE_CPACK_COMMAND GIT_EXECUTABLE BERTH_CUOBJDUMP GTest_DIR
        Kokkos_DIR Kokkos_ENABLE_CUDA Kokkos_COMPILE_LANGUAGE)
  string(APPEND settings "set(${name} [[${${name}}]])\n")
endforeach()
file(WRITE ${package_settings} "${settings}")

# Adds a test that runs a script of this folder, or reports itself skipped if something is `missing`.
function(berth_package_test name script missing)
  if(missing)
    berth_skipped_test(package.${name} "${missing}")
    return()
  endif()
  add_test(NAME package.${name}
           COMMAND ${CMAKE_COMMAND} -DSETTINGS=${package_settings} ${ARGN}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/package/${script}.cmake)
  # Only as the last words of the script, where no error can have come before or after them.
  set_tests_properties(package.${name} PROPERTIES TIMEOUT 1200 PROCESSORS ${berth_test_threads}
                       SKIP_REGULAR_EXPRESSION "(^|\n)Skipped: the program was built[^\n]*\n$")
endfunction()

function(berth_package_way way folder missing)
  foreach(with IN ITEMS host cuda kokkos ${ARGN})
    string(TOUPPER ${with} feature)
    set(lacks "${missing}")
    if(NOT lacks AND NOT with STREQUAL "host" AND NOT BERTH_HAS_${feature})
      set(lacks ${feature})
    elseif(with STREQUAL "hip" AND BERTH_HIP_ON_NVIDIA)
      set(lacks "HIP for AMD")
    endif()
    berth_package_test(${way}.${with} use "${lacks}" -DWAY=${way} -DWITH=${with} -DWORK=${package_work}/${folder})
    set_property(TEST package.${way}.${with} PROPERTY RESOURCE_LOCK package_${folder})
    if(with STREQUAL "host")
      set_property(TEST package.${way}.${with} PROPERTY FIXTURES_SETUP package_${way})
    else()
      set_property(TEST package.${way}.${with} PROPERTY FIXTURES_REQUIRED package_${way})
      if(BERTH_PRESENT_GPUS OR BERTH_PRESENT_AMD_GPUS)
        set_property(TEST package.${way}.${with} APPEND PROPERTY RESOURCE_LOCK gpu)
      endif()
    endif()
  endforeach()
endfunction()

set(no_install "")
if(NOT BERTH_INSTALL)
  set(no_install BERTH_INSTALL)
endif()
set(no_git "${no_install}")
if(NOT GIT_FOUND)
  set(no_git git)
endif()
berth_package_way(fetched sources "${no_git}")
berth_package_way(subdirectory sources "")
berth_package_way(installed installed "${no_install}" hip)
berth_package_way(archive archive "${no_install}")
set_tests_properties(package.subdirectory.host PROPERTIES
  FIXTURES_REQUIRED package_fetched DEPENDS "package.fetched.cuda;package.fetched.kokkos")
# The longest chain of all tests starts here, so it should start first.
set_property(TEST package.fetched.host PROPERTY COST 100)

set(no_kokkos "${no_install}")
if(NOT BERTH_HAS_KOKKOS)
  set(no_kokkos Kokkos)
endif()
berth_package_test(intercept intercept "${no_kokkos}" -DWORK=${package_work}/installed)
set_tests_properties(package.intercept PROPERTIES FIXTURES_REQUIRED package_installed RESOURCE_LOCK gpu)

set(no_cuobjdump "${no_install}")
if(NOT BERTH_HAS_CUDA OR NOT BERTH_CUOBJDUMP)
  set(no_cuobjdump "CUDA and cuobjdump")
endif()
berth_package_test(launch_test launch_test "${no_cuobjdump}" -DWORK=${package_work}/installed)
set_property(TEST package.launch_test PROPERTY FIXTURES_REQUIRED package_installed)

set(unlike "${no_install}")
if(NOT BERTH_HAS_CUDA)
  set(unlike CUDA)
elseif(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR NOT CMAKE_CUDA_SIMULATE_ID STREQUAL "GNU" OR CMAKE_CXX_FLAGS
       OR CMAKE_CUDA_FLAGS OR NOT CMAKE_CXX_COMPILER_VERSION MATCHES "^${CMAKE_CUDA_SIMULATE_VERSION}")
  set(unlike "one GCC for C++ and for nvcc, with no flags added")
endif()
berth_package_test(one_definition one_definition "${unlike}" -DWORK=${package_work}/installed)
set_property(TEST package.installed.cuda PROPERTY FIXTURES_SETUP package_objects)
set_property(TEST package.one_definition PROPERTY FIXTURES_REQUIRED package_objects)
