pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET GLOBAL glib-2.0>=2.68)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/import/CMakeLists.txt)
  add_subdirectory(import)
endif()
