# Berth inside programs that have their own rules for floating point.
berth_host_tests(floating_point/traps_test.cpp)

# A program of its own, since -ffast-math flushes subnormal numbers in the whole process, and its
# copies of inline functions may replace the library's. The flags come after Berth's usual ones.
function(berth_fast_math_tests target prefix gpu)
  set(berth_test_properties ${ARGN})
  berth_test_program(${target} ${prefix})
  if(gpu)
    set_target_properties(${target} PROPERTIES BERTH_GPU ${gpu})
    berth_gpu_sources(${target} ${gpu} floating_point/fast_math_test.cpp)
  else()
    berth_cxx_sources(${target} floating_point/fast_math_test.cpp)
  endif()
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX,HIP>:-ffast-math;-ffp-contract=fast>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math;-Xcompiler=-ffast-math>")
  target_link_options(${target} PRIVATE $<HOST_LINK:-ffast-math>)
endfunction()

foreach(gpu IN LISTS BERTH_GPUS)
  string(TOLOWER ${gpu} name)
  berth_fast_math_tests(${name}_fast_math_tests ${name} "${gpu}" ${berth_test_properties})
endforeach()
berth_fast_math_tests(fast_math_tests host "" PROCESSORS ${berth_test_threads})
