# What adapters share. Link it, and include "recorder/vms/common/NAME.h".
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(jitstat_adapter_common STATIC ${sources})
target_include_directories(jitstat_adapter_common PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ../../include)
target_link_libraries(jitstat_adapter_common PRIVATE ${CMAKE_DL_LIBS})
# Finding a function on its first call would run the loader inside a signal handler.
target_link_options(jitstat_adapter_common INTERFACE LINKER:-z,now)
