pkg_check_modules(RECORDER_TEST_GLIB REQUIRED IMPORTED_TARGET glib-2.0)

file(GLOB sources CONFIGURE_DEPENDS *.c)
set(cpython ${PROJECT_SOURCE_DIR}/recorder/vms/cpython/src)
add_executable(test_recorder ${sources} ${cpython}/studies/growth.c
               ${PROJECT_SOURCE_DIR}/recorder/vms/common/memory.c)
target_include_directories(test_recorder PRIVATE ${cpython})
target_link_libraries(test_recorder PRIVATE jitstat jitstat_format PkgConfig::CRITERION
                      PkgConfig::RECORDER_TEST_GLIB -pthread m ${CMAKE_DL_LIBS})
add_criterion_suite(recorder)
set_tests_properties(recorder PROPERTIES ENVIRONMENT JITSTAT_TRACE=)
