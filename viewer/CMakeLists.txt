pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET GLOBAL glib-2.0>=2.68)
pkg_check_modules(JSON REQUIRED IMPORTED_TARGET GLOBAL json-c)
pkg_check_modules(CURSES REQUIRED IMPORTED_TARGET GLOBAL ncursesw)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET GLOBAL libarchive)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET GLOBAL expat)

file(GLOB core CONFIGURE_DEPENDS base/*.c model/*.c compact/*.c table/*.c findings/*.c compare/*.c
     views/*.c print/*.c print/html/*.c)
add_library(jitview_core STATIC ${core})
target_include_directories(jitview_core PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/handouts)
target_link_libraries(jitview_core PUBLIC jitstat_format PkgConfig::GLIB m
                      PRIVATE PkgConfig::JSON PkgConfig::ARCHIVE)

# A file that jitview hands to a VM or a browser is built in: NAME.inc lists its bytes, for an array's
# initialiser.
file(GLOB handouts CONFIGURE_DEPENDS vms/*/*.js vms/*/*.bash vms/*/*.jfc print/html/*.js
     print/html/*.css)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${handouts})
foreach(handout ${handouts})
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${handout})
  file(READ ${handout} bytes HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes ${bytes})
  file(CONFIGURE OUTPUT handouts/${name}.inc CONTENT "${bytes}0\n")
endforeach()

file(GLOB vms CONFIGURE_DEPENDS import/*.c record/*.c vms/*.c vms/*/*.c)
add_library(jitview_vms STATIC ${vms})
target_link_libraries(jitview_vms PUBLIC jitview_core PRIVATE PkgConfig::EXPAT PkgConfig::JSON)
# Where this source came from, less any user name or token, for the command that installs an adapter.
execute_process(COMMAND git -C ${PROJECT_SOURCE_DIR} config --get remote.origin.url
                OUTPUT_VARIABLE origin OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
string(REGEX REPLACE "^(https?://)[^/]*@" "\\1" origin "${origin}")
string(REGEX REPLACE "^([^/:]+@[^/:]+):" "ssh://\\1/" origin "${origin}")
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/.git)
  set(origin URL)
elseif(origin MATCHES "^/")
  set(origin file://${origin})
elseif(NOT origin MATCHES "://")
  set(origin file://${PROJECT_SOURCE_DIR})
endif()
set(JITSTAT_REPOSITORY ${origin} CACHE STRING "The git URL that jitview's messages give")
set_source_files_properties(record/record.c PROPERTIES
                            COMPILE_DEFINITIONS JITSTAT_REPOSITORY="${JITSTAT_REPOSITORY}")
add_subdirectory(vms/v8/companion)

file(GLOB dashboard CONFIGURE_DEPENDS tui/*.c)
add_library(jitview_tui STATIC ${dashboard})
target_link_libraries(jitview_tui PUBLIC jitview_core PkgConfig::CURSES)

file(GLOB commands CONFIGURE_DEPENDS cli/*.c)
add_executable(jitview ${commands})
target_compile_definitions(jitview PRIVATE JITVIEW_VERSION="${PROJECT_VERSION}")
target_link_libraries(jitview PRIVATE jitview_tui jitview_vms)

install(TARGETS jitview RUNTIME DESTINATION bin)
install(FILES cli/jitview.1 DESTINATION share/man/man1)
install(FILES cli/jitview.bash DESTINATION share/bash-completion/completions RENAME jitview)
