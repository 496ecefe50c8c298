# berth-plot is one file, a ZIP archive that Python runs. Making it needs no Python.
set(berth_plot_sources __main__.py)
foreach(module IN ITEMS __init__ command drawing method_map occupancy rate results scaling)
  list(APPEND berth_plot_sources berth_plot/${module}.py)
endforeach()
list(TRANSFORM berth_plot_sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/ OUTPUT_VARIABLE berth_plot_paths)

set(berth_plot ${PROJECT_BINARY_DIR}/bin/berth-plot)
set(berth_plot_part ${CMAKE_CURRENT_BINARY_DIR}/berth-plot)
file(CONFIGURE OUTPUT ${berth_plot_part}.head CONTENT "#!/usr/bin/env python3\n")
add_custom_command(OUTPUT ${berth_plot}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/bin
  COMMAND ${CMAKE_COMMAND} -E tar cf ${berth_plot_part}.zip --format=zip ${berth_plot_sources}
  COMMAND ${CMAKE_COMMAND} -E cat ${berth_plot_part}.head ${berth_plot_part}.zip > ${berth_plot}
  COMMAND chmod +x ${berth_plot}
  DEPENDS ${berth_plot_paths} WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR} VERBATIM)
add_custom_target(berth_plot ALL DEPENDS ${berth_plot})

if(BERTH_INSTALL)
  install(PROGRAMS ${berth_plot} TYPE BIN)
endif()
