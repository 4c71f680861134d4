#include "viewer/record/vm.h"
#include "viewer/vms/hotspot/compilation_log.h"
#include "viewer/vms/hotspot/leftovers.h"

/* Java announces JAVA_TOOL_OPTIONS on stderr, so flags are better where they can be given. */
static bool prepare(struct launch *launch, GError **error) {
    (void)error;
    g_autofree char *file = g_strdup_printf("-XX:LogFile=%s/%%p_%%t.log", launch->folder);
    const char *flags[] = {"-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", file};
    for (int i = G_N_ELEMENTS(flags) - 1; i >= 0; i--) {
        g_autofree char *quoted = g_strdup_printf("\"%s\"", flags[i]);
        if (launch->is_vm_itself)
            g_ptr_array_insert(launch->command, 1, g_strdup(flags[i]));
        else
            launch_prepend(launch, "JAVA_TOOL_OPTIONS", quoted, " ");
    }
    return true;
}

static void collect(struct harvest *harvest) {
    g_autoptr(GPtrArray) logs = harvest_files(harvest, ".log");
    for (guint i = 0; i < logs->len; i++)
        if (!harvest_is_in_use(harvest, logs->pdata[i]))
            hotspot_take_leftovers(logs->pdata[i]);
    harvest_import_each(harvest, &hotspot_importer, ".log");
}

const struct vm hotspot_vm = {.name = "hotspot",
                              .programs = "^java$",
                              .prepare = prepare,
                              .collect = collect,
                              .importers = {&hotspot_importer}};
