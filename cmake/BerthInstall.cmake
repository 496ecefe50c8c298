# The install rules, and the package that find_package(Berth) reads.

include(CMakePackageConfigHelpers)
set(berth_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Berth)

install(TARGETS berth berth_kokkos berth_intercept EXPORT BerthTargets)
if(BERTH_BUILD_PROGRAMS)
  install(TARGETS berth-cli berth-neighbors berth-bench)
endif()
install(DIRECTORY ${BERTH_HEADER_FOLDERS} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/berth
        FILES_MATCHING PATTERN "*.hpp")
install(FILES ${BERTH_UMBRELLA_HEADERS} ${berth_include}/config.hpp ${berth_include}/properties.hpp
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/berth)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(EXPORT BerthTargets NAMESPACE Berth:: DESTINATION ${berth_package_dir})
configure_package_config_file(cmake/BerthConfig.cmake.in ${PROJECT_BINARY_DIR}/BerthConfig.cmake
                              INSTALL_DESTINATION ${berth_package_dir}
                              PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/BerthConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/BerthConfig.cmake ${PROJECT_BINARY_DIR}/BerthConfigVersion.cmake
              cmake/BerthCudaStandard.cmake cmake/BerthKernelTest.cmake cmake/BerthKokkosBinding.cmake
              cmake/BerthIntercept.cmake cmake/BerthInterceptBinding.cmake
        DESTINATION ${berth_package_dir})
if(BERTH_HAS_HIP)
  install(FILES cmake/BerthHip.cmake DESTINATION ${berth_package_dir})
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(${CMAKE_CURRENT_LIST_DIR}/BerthArchives.cmake)
endif()
