pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET GLOBAL expat)

add_library(jitstat_import STATIC
            destination.c import.c lines.c output.c pattern.c xml.c
            hotspot.c hotspot_inlining.c hotspot_methods.c
            moarvm.c moarvm_frames.c moarvm_statistics.c
            spidermonkey.c spidermonkey_cycle.c)
target_link_libraries(jitstat_import PUBLIC jitstat_format PkgConfig::GLIB PRIVATE PkgConfig::EXPAT)
