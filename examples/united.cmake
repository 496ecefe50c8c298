# With BERTH_UNITE_GPU_SOURCES, these examples are compiled as one file, since a GPU's compiler spends
# most of a short one's time on Berth's headers. Each lies in a namespace there, so its `main` must
# end in a `return`.

set(berth_united_examples "")
if(NOT BERTH_UNITE_GPU_SOURCES OR NOT BERTH_APPS_GPU)
  return()
endif()
set(berth_united_examples charge_deposition compaction histogram nufft occupancy team_scratch tuning)

add_library(examples_united STATIC)
berth_own_target(examples_united)
berth_stop_at_ptx(examples_united)
target_include_directories(examples_united PRIVATE .)
target_link_libraries(examples_united PRIVATE Berth::berth)
berth_portable_sources(examples_united ${CMAKE_CURRENT_BINARY_DIR}/united.cpp)
file(GENERATE OUTPUT united.cpp CONTENT "$<TARGET_PROPERTY:examples_united,BERTH_INCLUDES>
inline int call(int (*f)(), int, char**) { return f(); }
inline int call(int (*f)(int, char**), int argc, char** argv) { return f(argc, argv); }
$<TARGET_PROPERTY:examples_united,BERTH_EXAMPLES>")

# Adds the example to that file, and makes its program start there.
function(berth_unite_example name)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(STRINGS ${source} includes REGEX "^#include")
  list(JOIN includes "\n" includes)
  set_property(TARGET examples_united APPEND_STRING PROPERTY BERTH_INCLUDES "${includes}\n")
  set_property(TARGET examples_united APPEND_STRING PROPERTY BERTH_EXAMPLES "namespace example_${name} {
#include \"${source}\"
extern \"C\" int main_of_${name}(int argc, char** argv) { return call(main, argc, argv); }
}
")
  file(CONFIGURE OUTPUT ${name}_main.cpp CONTENT "extern \"C\" int main_of_${name}(int, char**);
int main(int argc, char** argv) { return main_of_${name}(argc, argv); }
")
  target_sources(example_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}_main.cpp)
  target_link_libraries(example_${name} PRIVATE examples_united)
endfunction()
