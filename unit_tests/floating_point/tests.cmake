# Berth inside programs that have their own rules for floating point.
berth_test_unit(host_tests traps.cpp floating_point/traps)

# A program of its own, since -ffast-math flushes subnormal numbers in the whole process, and its
# copies of inline functions may replace the library's. The flags come after Berth's usual ones.
function(berth_fast_math_tests target prefix unit gpu)
  set(berth_test_properties ${ARGN})
  berth_test_program(${target} ${prefix})
  if(gpu)
    set_target_properties(${target} PROPERTIES BERTH_GPU ${gpu})
  endif()
  berth_test_unit(${target} ${unit} floating_point/fast_math)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX,HIP>:-ffast-math;-ffp-contract=fast>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math;-Xcompiler=-ffast-math>")
  target_link_options(${target} PRIVATE $<HOST_LINK:-ffast-math>)
endfunction()

foreach(gpu IN LISTS BERTH_GPUS)
  string(TOLOWER ${gpu} name)
  berth_fast_math_tests(${name}_fast_math_tests ${name} fast_math.gpu "${gpu}" ${berth_test_properties})
endforeach()
berth_fast_math_tests(fast_math_tests host fast_math.cpp "" PROCESSORS ${berth_test_threads})
