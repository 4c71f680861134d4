# Each program prints lines of: work, measured, baseline, unit, the most that their ratio may be.
add_library(recorder_measure OBJECT recorder_measure.c)
target_link_libraries(recorder_measure PUBLIC jitstat jitstat_format -pthread ${CMAKE_DL_LIBS})
foreach(name hits off phases size memory flush samples retire calls rust)
  add_executable(bench_recorder_${name} recorder_${name}.c)
  target_link_libraries(bench_recorder_${name} PRIVATE recorder_measure)
endforeach()

# The peers' builds of this one are made by tests/bench/run, so the tests need neither peer.
add_executable(bench_workload workload.c)
target_link_libraries(bench_workload PRIVATE jitstat)

add_executable(bench_long_trace long_trace.c)
target_link_libraries(bench_long_trace PRIVATE jitstat_format)
