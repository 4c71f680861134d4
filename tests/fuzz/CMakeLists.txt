option(JITSTAT_FUZZ "Build the fuzzers, which need clang; tests/fuzz/run does" OFF)

# Without the option they are compiled but not linked, so that they keep up with the viewer.
function(add_fuzzer name source)
  if(JITSTAT_FUZZ)
    add_executable(${name} ${source} scratch.c)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${source} scratch.c)
  endif()
  target_link_libraries(${name} PRIVATE jitview_vms PkgConfig::JSON)
endfunction()

add_fuzzer(fuzz_trace trace.c)
foreach(vm spidermonkey moarvm hotspot jfr v8 cpuprofile)
  add_fuzzer(fuzz_${vm} import.c)
  target_compile_definitions(fuzz_${vm} PRIVATE FUZZED_VM="${vm}")
endforeach()
