#include "viewer/record/vm.h"
#include "viewer/vms/spidermonkey/gc_log.h"

/* MOZ_GCTIMER has no place for a pid, so a script on the PATH gives each shell its own log. */
static bool prepare(struct launch *launch, GError **error) {
    launch_set_path(launch, "MOZ_GCTIMER", "0.log");
    return launch_wrap(launch, "js102", "MOZ_GCTIMER=$folder/$$.log exec \"$real\" \"$@\"", error);
}

static void collect(struct harvest *harvest) {
    harvest_import_each(harvest, &spidermonkey_importer, ".log");
}

const struct vm spidermonkey_vm = {.name = "spidermonkey",
                                   .programs = "^js[0-9]+$",
                                   .prepare = prepare,
                                   .collect = collect,
                                   .importers = {&spidermonkey_importer}};
