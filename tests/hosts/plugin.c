#include "tests/hosts/host.h"

__attribute__((constructor)) static void on_load(void) {
    work("load", 1);
}

__attribute__((destructor)) static void on_unload(void) {
    work("unload", 1);
}

__attribute__((visibility("default"))) void plugin_work(void) {
    work("plugin", 100);
}
