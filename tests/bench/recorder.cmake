# Each program prints lines of: work, measured, baseline, unit, the most that their ratio may be.
add_library(recorder_measure OBJECT ${CMAKE_CURRENT_LIST_DIR}/recorder_measure.c)
target_link_libraries(recorder_measure PUBLIC jitstat jitstat_format -pthread)

set(recorder_benchmarks)
foreach(name hits off phases size memory flush)
  add_executable(bench_recorder_${name} ${CMAKE_CURRENT_LIST_DIR}/recorder_${name}.c)
  target_link_libraries(bench_recorder_${name} PRIVATE recorder_measure)
  list(APPEND recorder_benchmarks bench_recorder_${name})
endforeach()
