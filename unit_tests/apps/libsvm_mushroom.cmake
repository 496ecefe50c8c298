# Run as a script: with each method, EXAMPLE must print the known sums of the UCI Mushroom set, as
# XGBoost's demo ships it (agaricus.txt.train). DATA is its path.

foreach(method IN ITEMS Auto Measure Atomic SortedAtomic Subproblem OutputDriven BlockGather)
  execute_process(COMMAND ${EXAMPLE} ${DATA} ${method}
                  OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE " +" " " output "\n${output}")
  foreach(line IN ITEMS "6513 rows, 117 features, 143286 entries"
                        " 29 1 1315.5 703.75" " 56 1 190.5 113.75" " 109 1 -26.5 13.25")
    string(FIND "${output}" "\n${line}\n" place)
    if(place LESS 0)
      message(FATAL_ERROR "With ${method}, the line '${line}' is not in:${output}")
    endif()
  endforeach()
endforeach()
