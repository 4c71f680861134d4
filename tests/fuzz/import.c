/* Any bytes, as a log of FUZZED_VM, are either refused or become a trace that needs no repair. */
#include "viewer/import/import.h"

#include <unistd.h>

#include "tests/fuzz/scratch.h"
#include "viewer/model/replay.h"
#include "viewer/vms/vms.h"

static void check_trace(const char *path) {
    g_autoptr(GPtrArray) sources = scratch_sources(path);
    g_autoptr(GError) error = NULL;
    struct model *model = replay_all(
        sources, &(struct replay_options){.needs = NEED_GC, .window = WHOLE_RUN}, &error);
    g_assert_no_error(error);
    for (int repair = 0; repair < REPAIRS; repair++)
        g_assert_cmpuint(model->repairs[repair], ==, 0);
    model_free(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autofree char *log = scratch_file("log", bytes, size);
    g_autofree char *trace = scratch_path("trace.mp");
    g_autoptr(GError) error = NULL;
    g_autofree char *summary =
        import_logs(importer_named(FUZZED_VM, NULL), (const char *[]){log, NULL}, trace, &error);
    if (summary)
        check_trace(trace);
    else
        g_assert_true(g_str_has_prefix(error->message, log));
    g_assert_cmpint(unlink(trace) == 0, ==, summary != NULL);
    unlink(log);
    return 0;
}
