pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

# Debian's own Python, which is the one that has python3-pytest and python3-msgpack.
find_program(JITSTAT_TEST_RUNNER python3 HINTS /usr/bin REQUIRED)

# What the Python tests need to know of this build.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/test-settings.txt CONTENT
     "pythons=${Python3_EXECUTABLE};${JITSTAT_MORE_PYTHONS}\nruby=${Ruby_EXECUTABLE};${JITSTAT_MORE_RUBIES}\n")

# Criterion would pass a test in which only LeakSanitizer finds fault.
function(add_criterion_suite name)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION LeakSanitizer)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

foreach(suite system screen vms delivery)
  add_test(NAME ${suite} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND ${JITSTAT_TEST_RUNNER} -B -m pytest -q -rsf -n auto -p no:cacheprovider ${suite})
  set_tests_properties(${suite} PROPERTIES ENVIRONMENT JITSTAT_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 1200)
endforeach()
