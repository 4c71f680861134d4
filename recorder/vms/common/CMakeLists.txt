# What adapters share. Link it, and include "recorder/vms/common/NAME.h".
add_library(jitstat_adapter_common STATIC map.c memory.c termination.c)
target_include_directories(jitstat_adapter_common PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ../../include)
