pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET GLOBAL msgpack-c msgpack)

# msgpack-c's packer is all in its headers, so the writer adds no library to libjitstat.
add_library(jitstat_writer OBJECT catalog.c identity.c ledger.c schema.c totals.c writer.c)
target_include_directories(jitstat_writer PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(jitstat_writer SYSTEM PRIVATE ${MSGPACK_INCLUDE_DIRS})
target_compile_options(jitstat_writer PRIVATE -fno-lto)

if(JITSTAT_VIEWER)
  add_library(jitstat_format STATIC batches.c decoder.c indexes.c reader.c $<TARGET_OBJECTS:jitstat_writer>)
  target_include_directories(jitstat_format PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(jitstat_format PRIVATE PkgConfig::MSGPACK)
endif()
