file(GLOB sources CONFIGURE_DEPENDS src/*/*.c)
add_library(jitstat_recorder OBJECT ${sources})
target_include_directories(jitstat_recorder PRIVATE ${PROJECT_SOURCE_DIR} include)
target_compile_options(jitstat_recorder PRIVATE -fno-lto -fno-semantic-interposition)
set(objects $<TARGET_OBJECTS:jitstat_recorder> $<TARGET_OBJECTS:jitstat_writer>)

# nodelete: the host's threads hold the library's buffers, so dlclose must not unload it.
# now: a crash handler must not run into the lazy binder.
add_library(jitstat SHARED ${objects})
target_link_options(jitstat PRIVATE LINKER:-z,nodelete LINKER:-z,now)
set_target_properties(jitstat PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# The archive holds one object whose private symbols are local, so none can clash with the host's.
set(merged ${CMAKE_CURRENT_BINARY_DIR}/jitstat.o)
add_custom_command(
  OUTPUT ${merged}
  COMMAND ${CMAKE_LINKER} -r -o ${merged} ${objects}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${merged}
  DEPENDS jitstat_recorder jitstat_writer ${objects}
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(jitstat_static STATIC ${merged})
set_target_properties(jitstat_static PROPERTIES OUTPUT_NAME jitstat EXPORT_NAME static LINKER_LANGUAGE C
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

foreach(library jitstat jitstat_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                             $<INSTALL_INTERFACE:include>)
  target_link_libraries(${library} PRIVATE -pthread)
endforeach()
add_library(jitstat::jitstat ALIAS jitstat)
add_library(jitstat::static ALIAS jitstat_static)

if(PROJECT_IS_TOP_LEVEL)
  add_executable(example_interpreter example/interpreter.c)
  target_link_libraries(example_interpreter PRIVATE jitstat)
endif()

# A project that builds the recorder as a part of itself decides what goes into its own prefix.
option(JITSTAT_INSTALL "Install libjitstat and its headers" ${PROJECT_IS_TOP_LEVEL})
if(JITSTAT_INSTALL)
  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(jitstat-config-version.cmake COMPATIBILITY SameMajorVersion)
  configure_file(jitstat.pc.in jitstat.pc @ONLY)
  install(TARGETS jitstat jitstat_static EXPORT jitstat LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
  install(EXPORT jitstat NAMESPACE jitstat:: FILE jitstat-config.cmake DESTINATION lib/cmake/jitstat)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/jitstat-config-version.cmake DESTINATION lib/cmake/jitstat)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/jitstat.pc DESTINATION lib/pkgconfig)
  install(DIRECTORY include/ DESTINATION include)
endif()

if(JITSTAT_ADAPTERS)
  file(GLOB adapters CONFIGURE_DEPENDS vms/*/CMakeLists.txt)
  foreach(adapter ${adapters})
    get_filename_component(folder ${adapter} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endif()
