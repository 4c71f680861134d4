# What pip builds. The package jitstat holds a small installation in its folder "prefix". That has a
# copy of the package, which jitview can put on PYTHONPATH without the rest of site-packages.
cmake_minimum_required(VERSION 3.21)
project(jitstat_wheel LANGUAGES C)

find_package(PkgConfig)
if(NOT PKG_CONFIG_FOUND)
  message(FATAL_ERROR "jitstat needs pkg-config. On Debian or Ubuntu: apt-get install pkgconf")
endif()
foreach(need "libmsgpack-dev msgpack-c msgpack" "libglib2.0-dev glib-2.0>=2.68" "libjson-c-dev json-c"
        "libncurses-dev ncursesw" "libarchive-dev libarchive" "libexpat1-dev expat")
  separate_arguments(modules UNIX_COMMAND ${need})
  list(POP_FRONT modules package)
  string(MAKE_C_IDENTIFIER ${package} name)
  pkg_search_module(${name} QUIET ${modules})
  if(NOT ${name}_FOUND)
    string(APPEND missing " ${package}")
  endif()
endforeach()
if(missing)
  message(FATAL_ERROR "jitstat needs more libraries. On Debian or Ubuntu:\n  apt-get install${missing}")
endif()

set(JITSTAT_VIEWER ON)
set(JITSTAT_ADAPTERS ON)
set(Ruby_EXECUTABLE "")
add_subdirectory(../../../.. jitstat EXCLUDE_FROM_ALL)

set(adapter jitstat_${SKBUILD_SOABI})
if(NOT TARGET ${adapter})
  message(FATAL_ERROR "jitstat needs CPython 3.12 to 3.15, and its headers. On Debian or "
                      "Ubuntu: apt-get install python3-dev")
endif()
set_target_properties(${adapter} PROPERTIES INSTALL_RPATH "$ORIGIN/../../..;$ORIGIN/prefix/lib")
add_custom_target(wheel ALL)
add_dependencies(wheel jitview ${adapter})

set(python jitstat/prefix/lib/jitstat/python)
file(GLOB package ../jitstat/*.py* ../jitstat/py.typed)
install(FILES ${package} _jitview.py $<TARGET_FILE:${adapter}> DESTINATION jitstat)
install(FILES ${package} $<TARGET_FILE:${adapter}> DESTINATION ${python}/jitstat)
install(FILES ../autostart/sitecustomize.py DESTINATION ${python}/autostart)
install(FILES $<TARGET_FILE:jitstat> DESTINATION jitstat/prefix/lib RENAME $<TARGET_SONAME_FILE_NAME:jitstat>)
install(PROGRAMS $<TARGET_FILE:jitview> DESTINATION jitstat/prefix/bin)
