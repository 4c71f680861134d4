# jitview carries this addon inside itself. Where it is not built, V8's own sampler is used.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  return()
endif()

add_library(v8_companion MODULE addon.c budget.c sampler.c stack.c watcher.c)
set_target_properties(v8_companion PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(v8_companion PRIVATE ${PROJECT_SOURCE_DIR})
# A stock Node cannot load a sanitizer's runtime. With "now" the handler never calls the loader, and
# with "nodelete" it outlives a worker that loaded it.
target_compile_options(v8_companion PRIVATE -fno-sanitize=all -g0)
target_link_options(v8_companion PRIVATE -fno-sanitize=all LINKER:-z,now,-z,nodelete)
target_link_libraries(v8_companion PRIVATE rt pthread)

set(companion ${CMAKE_CURRENT_BINARY_DIR}/libv8_companion.so)
add_dependencies(jitview_vms v8_companion)
set_source_files_properties(../launch.c TARGET_DIRECTORY jitview_vms PROPERTIES
                            OBJECT_DEPENDS ${companion} COMPILE_DEFINITIONS V8_COMPANION="${companion}")
