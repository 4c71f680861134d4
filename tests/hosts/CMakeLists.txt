# Programs that link the recorder, for tests/system to run.
function(add_host name library)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE ${library} -pthread)
endfunction()

add_host(stress jitstat stress.c)
foreach(name crashes descriptors faults lifetime measures processes restarts sampling sources wander)
  add_host(host_${name} jitstat ${name}.c host.c)
endforeach()
add_host(host_lifetime_static jitstat_static lifetime.c host.c)
add_host(host_loader "${CMAKE_DL_LIBS}" loader.c)

foreach(library jitstat jitstat_static)
  add_library(plugin_${library} MODULE plugin.c host.c)
  target_include_directories(plugin_${library} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(plugin_${library} PRIVATE ${library})
endforeach()

# libgcc_s is there for the real _Unwind_Find_FDE.
add_library(unsafe_calls MODULE unsafe_calls.c)
target_link_libraries(unsafe_calls PRIVATE ${CMAKE_DL_LIBS} -Wl,--no-as-needed gcc_s)
