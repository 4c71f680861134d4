#include "viewer/record/vm.h"
#include "viewer/vms/moarvm/spesh_log.h"

static const char *const inlining_starts[] = {"Can inline ", "Can NOT inline ", NULL};
static const struct diversion inlining = {"inlining", inlining_starts, " with bytecode size "};

static bool prepare(struct launch *launch, GError **error) {
    (void)error;
    launch_set_path(launch, "MVM_SPESH_LOG", "%d.log");
    launch_set(launch, "MVM_SPESH_BLOCKING", "1");
    if (launch->is_vm_itself) {
        launch->diversion = &inlining;
        launch_set(launch, "MVM_SPESH_INLINE_LOG", "1");
    }
    return true;
}

/* The lines about inlining do not say which process wrote them, so they are of use with one alone.
 */
static void collect(struct harvest *harvest) {
    g_autoptr(GPtrArray) logs = files_in(harvest->folder, ".log");
    g_autofree char *decisions = g_build_filename(harvest->folder, inlining.file, NULL);
    if (logs->len == 1 && file_has_bytes(decisions)) {
        harvest_import(harvest, &moarvm_importer,
                       (const char *[]){logs->pdata[0], decisions, NULL});
        return;
    }
    if (logs->len > 1 && file_has_bytes(decisions))
        harvest_note_problem(harvest,
                             "inlining decisions, which several processes wrote to one stream");
    harvest_import_each(harvest, &moarvm_importer, ".log");
}

const struct vm moarvm_vm = {.name = "moarvm",
                             .programs = "^(raku|rakudo|rakudo-m|perl6|moar)$",
                             .prepare = prepare,
                             .collect = collect,
                             .importers = {&moarvm_importer}};
