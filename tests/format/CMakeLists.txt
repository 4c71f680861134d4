add_executable(test_format catalog.c fixture.c reader.c writer.c)
target_link_libraries(test_format PRIVATE jitstat_format PkgConfig::CRITERION)
add_criterion_suite(format)
