pkg_check_modules(LUAJIT QUIET luajit>=2.1)
if(NOT LUAJIT_FOUND)
  message(STATUS "LuaJIT adapter: not built, because the headers of LuaJIT 2.1 (libluajit-5.1-dev) were not found")
  return()
endif()
message(STATUS "LuaJIT adapter: with the headers of LuaJIT ${LUAJIT_VERSION}")

# LuaJIT's own symbols come from the process that loads it. nodelete: lua_close unloads modules,
# but the sampler and the exit handler still point into this one.
add_library(jitstat_luajit MODULE advice.c attach.c blame.c exits.c functions.c hook_flags.c module.c names.c recording.c
            profiler.c samples.c traces.c units.c vm.c)
target_include_directories(jitstat_luajit SYSTEM PRIVATE ${LUAJIT_INCLUDE_DIRS})
target_link_libraries(jitstat_luajit PRIVATE jitstat jitstat_adapter_common -pthread)
target_link_options(jitstat_luajit PRIVATE LINKER:-z,nodelete)
set_target_properties(jitstat_luajit PROPERTIES OUTPUT_NAME jitstat PREFIX ""
                      INSTALL_RPATH "$ORIGIN/../.." BUILD_WITH_INSTALL_RPATH ON
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/jitstat/luajit)
configure_file(autostart.lua ${PROJECT_BINARY_DIR}/lib/jitstat/luajit/autostart.lua COPYONLY)
install(TARGETS jitstat_luajit LIBRARY DESTINATION lib/jitstat/luajit)
install(FILES autostart.lua DESTINATION lib/jitstat/luajit)
