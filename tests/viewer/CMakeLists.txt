file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(test_viewer ${sources})
target_link_libraries(test_viewer PRIVATE jitview_core PkgConfig::CRITERION)
add_criterion_suite(viewer)
