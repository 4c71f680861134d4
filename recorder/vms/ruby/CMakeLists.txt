set(JITSTAT_MORE_RUBIES "" CACHE STRING "Other Rubies to build the adapter for, as a list of paths")
if(NOT DEFINED Ruby_EXECUTABLE)
  find_program(Ruby_EXECUTABLE ruby)
endif()
if(NOT Ruby_EXECUTABLE)
  message(STATUS "Ruby adapter: not built, because no Ruby was found")
  return()
endif()

# A Ruby built by a newer compiler includes C23's stdckdint.h, but does without its macros.
file(CONFIGURE OUTPUT last_resort/stdckdint.h CONTENT "")

# Ruby leaves our frames by a jump that AddressSanitizer cannot see, so their stack cannot be checked.
if(CMAKE_C_FLAGS MATCHES "-fsanitize=address")
  add_compile_options(--param=asan-stack=0)
endif()

function(add_ruby_library target name headers)
  add_library(${target} MODULE ${ARGN})
  target_compile_options(${target} PRIVATE -idirafter${CMAKE_CURRENT_BINARY_DIR}/last_resort)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${headers})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/jitstat/ruby)
  install(TARGETS ${target} LIBRARY DESTINATION lib/jitstat/ruby)
endfunction()

set(loader_sources interpose.c jit_options.c loader.c version.c)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources ${loader_sources})

foreach(ruby ${Ruby_EXECUTABLE} ${JITSTAT_MORE_RUBIES})
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env --unset=RUBYOPT ${ruby} -rrbconfig -e
            "print [RUBY_VERSION[/[0-9]+.[0-9]+/], *RbConfig::CONFIG.values_at('rubyhdrdir', 'rubyarchhdrdir')].join(';')"
    OUTPUT_VARIABLE headers RESULT_VARIABLE failure ERROR_QUIET)
  list(POP_FRONT headers version)
  if(failure OR NOT headers)
    message(STATUS "Ruby adapter: not built, because ${ruby} does not run as Ruby")
    continue()
  endif()
  list(GET headers 0 main_headers)
  if(version VERSION_LESS 3.3 OR version VERSION_GREATER 4.0)
    message(STATUS "Ruby adapter: not built, because it needs Ruby 3.3 to 4.0 and ${ruby} is ${version}")
    continue()
  elseif(NOT EXISTS ${main_headers}/ruby.h)
    message(STATUS "Ruby adapter: not built, because ${main_headers}/ruby.h is missing")
    continue()
  elseif(TARGET jitstat_ruby_${version})
    continue()
  endif()
  message(STATUS "Ruby adapter: for Ruby ${version} at ${ruby}")

  # Any program may have the loader preloaded, so it needs nothing but libc.
  if(NOT TARGET jitstat_ruby_loader)
    add_ruby_library(jitstat_ruby_loader jitstat "${headers}" ${loader_sources})
    target_link_libraries(jitstat_ruby_loader PRIVATE ${CMAKE_DL_LIBS})
    target_link_options(jitstat_ruby_loader PRIVATE LINKER:--no-undefined)
    configure_file(jitstat.rb ${PROJECT_BINARY_DIR}/lib/jitstat/ruby/jitstat.rb COPYONLY)
    install(FILES jitstat.rb DESTINATION lib/jitstat/ruby)
  endif()

  # Ruby's own symbols come from the process that loads it.
  add_ruby_library(jitstat_ruby_${version} adapter-${version} "${headers}" ${sources})
  target_link_libraries(jitstat_ruby_${version} PRIVATE jitstat jitstat_adapter_common -pthread)
  set_target_properties(jitstat_ruby_${version} PROPERTIES INSTALL_RPATH "$ORIGIN/../.."
                        BUILD_WITH_INSTALL_RPATH ON)
  add_dependencies(jitstat_ruby_loader jitstat_ruby_${version})
endforeach()
