set(JITSTAT_MORE_PYTHONS "" CACHE STRING "More Python executables to build the adapter for")
if(NOT DEFINED Python3_EXECUTABLE)
  find_program(Python3_EXECUTABLE NAMES python3.14 python3.15 python3.13 python3.12 python3)
endif()

set(destination lib/jitstat/python)

# The Python files go in even with no adapter, so that any Python can say what it lacks.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} jitstat/*.py* jitstat/py.typed
     autostart/*.py)
foreach(file ${files})
  get_filename_component(folder ${file} DIRECTORY)
  configure_file(${file} ${PROJECT_BINARY_DIR}/${destination}/${file} COPYONLY)
  install(FILES ${file} DESTINATION ${destination}/${folder})
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
include(CheckIPOSupported)
check_ipo_supported(RESULT can_inline_across_files)

function(add_python_adapter python)
  execute_process(COMMAND ${python} -I ${CMAKE_CURRENT_SOURCE_DIR}/describe_python.py
                  RESULT_VARIABLE status OUTPUT_VARIABLE facts ERROR_VARIABLE cause
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_STRIP_TRAILING_WHITESPACE)
  if(NOT status EQUAL 0)
    string(REGEX REPLACE ".*\n" "" cause "${cause}")
    if(NOT cause)
      set(cause ${status})
    endif()
    message(STATUS "No CPython adapter for ${python}: ${cause}")
    return()
  endif()
  list(POP_FRONT facts abi suffix include)
  set(target jitstat_${abi})
  if(TARGET ${target})
    return()
  endif()
  message(STATUS "CPython adapter: ${python}")
  add_library(${target} MODULE ${sources})
  target_include_directories(${target} PRIVATE src)
  target_include_directories(${target} SYSTEM PRIVATE ${include} ${include}/internal)
  # So that Clang's tools can read a GCC command line that has the flags for inlining across files.
  target_compile_options(${target} PRIVATE -Wno-ignored-optimization-argument)
  target_link_libraries(${target} PRIVATE jitstat jitstat_adapter_common m)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX ${suffix}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${destination}/jitstat
                        INSTALL_RPATH "$ORIGIN/../../.." BUILD_WITH_INSTALL_RPATH ON
                        INTERPROCEDURAL_OPTIMIZATION_RELEASE ${can_inline_across_files})
  install(TARGETS ${target} LIBRARY DESTINATION ${destination}/jitstat)
endfunction()

if(Python3_EXECUTABLE)
  add_python_adapter(${Python3_EXECUTABLE})
else()
  message(STATUS "No CPython adapter: set Python3_EXECUTABLE to CPython 3.12 to 3.15")
endif()
foreach(python ${JITSTAT_MORE_PYTHONS})
  add_python_adapter(${python})
endforeach()
