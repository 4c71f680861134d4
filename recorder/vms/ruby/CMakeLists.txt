if(NOT DEFINED Ruby_EXECUTABLE)
  find_program(Ruby_EXECUTABLE ruby)
endif()
if(NOT Ruby_EXECUTABLE)
  message(STATUS "Ruby adapter: not built, because no Ruby was found")
  return()
endif()

execute_process(
  COMMAND ${CMAKE_COMMAND} -E env --unset=RUBYOPT ${Ruby_EXECUTABLE} -rrbconfig -e
          "print [RUBY_VERSION, *RbConfig::CONFIG.values_at('rubyhdrdir', 'rubyarchhdrdir')].join(';')"
  OUTPUT_VARIABLE headers RESULT_VARIABLE failure ERROR_QUIET)
list(POP_FRONT headers version)
if(failure OR NOT headers)
  message(STATUS "Ruby adapter: not built, because ${Ruby_EXECUTABLE} does not run as Ruby")
  return()
endif()
list(GET headers 0 main_headers)
if(version VERSION_LESS 4.0)
  message(STATUS "Ruby adapter: not built, because it needs Ruby 4.0 and ${Ruby_EXECUTABLE} is ${version}")
  return()
elseif(NOT EXISTS ${main_headers}/ruby.h)
  message(STATUS "Ruby adapter: not built, because ${main_headers}/ruby.h is missing")
  return()
endif()
message(STATUS "Ruby adapter: for Ruby ${version} at ${Ruby_EXECUTABLE}")

# Any program may have the loader preloaded, so it needs nothing but libc.
add_library(jitstat_ruby_loader MODULE interpose.c jit_options.c loader.c)
target_link_libraries(jitstat_ruby_loader PRIVATE ${CMAKE_DL_LIBS})
target_link_options(jitstat_ruby_loader PRIVATE LINKER:--no-undefined)
set_target_properties(jitstat_ruby_loader PROPERTIES OUTPUT_NAME jitstat)

# Ruby's own symbols come from the process that loads it.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(interpose|jit_options|loader)\\.c$")
add_library(jitstat_ruby MODULE ${sources})
target_link_libraries(jitstat_ruby PRIVATE jitstat jitstat_adapter_common -pthread)
set_target_properties(jitstat_ruby PROPERTIES OUTPUT_NAME jitstat_adapter
                      INSTALL_RPATH "$ORIGIN/../.." BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(jitstat_ruby_loader jitstat_ruby)

# A Ruby built by a newer compiler includes C23's stdckdint.h, but does without its macros.
file(CONFIGURE OUTPUT last_resort/stdckdint.h CONTENT "")

foreach(library jitstat_ruby_loader jitstat_ruby)
  target_compile_options(${library} PRIVATE -idirafter${CMAKE_CURRENT_BINARY_DIR}/last_resort)
  target_include_directories(${library} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${library} SYSTEM PRIVATE ${headers})
  set_target_properties(${library} PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/jitstat/ruby)
endforeach()
install(TARGETS jitstat_ruby_loader jitstat_ruby LIBRARY DESTINATION lib/jitstat/ruby)
configure_file(jitstat.rb ${PROJECT_BINARY_DIR}/lib/jitstat/ruby/jitstat.rb COPYONLY)
install(FILES jitstat.rb DESTINATION lib/jitstat/ruby)
