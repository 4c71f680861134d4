#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/base/hash.h"
#include "viewer/record/vm.h"
#include "viewer/vms/v8/coverage.h"
#include "viewer/vms/v8/cpuprofile.h"
#include "viewer/vms/v8/log.h"
#include "viewer/vms/v8/scripts.h"

static const char runner_text[] = {
#include "viewer/vms/v8/run-node.bash.inc"
};

static const char preload_text[] = {
#include "viewer/vms/v8/preload.js.inc"
};

/* The addon that is built from companion/. It is empty where it cannot be built. */
__asm__(".pushsection .rodata\n"
        "companion_start:\n"
#ifdef V8_COMPANION
        ".incbin \"" V8_COMPANION "\"\n"
#endif
        "companion_end:\n"
        ".popsection");
extern const char companion_start[], companion_end[];

/* A server that gives up root still needs the preload for its workers, and V8 aborts if it cannot
 * append to the file of code traces. */
static void open_to_other_users(const char *folder, const char *preload, const char *code_traces) {
    chmod(folder, 0711);
    chmod(preload, 0644);
    chmod(code_traces, 0622);
}

static bool prepare(struct launch *launch, GError **error) {
    static const char wrapper[] = "exec \"$folder/run-node\" \"${0##*/}\" \"$real\" \"$@\"";
    g_autofree char *preload = launch_write(launch, V8_PRELOAD, preload_text, error);
    g_autofree char *runner = preload ? launch_write(launch, "run-node", runner_text, error) : NULL;
    g_autofree char *traces = runner ? launch_write(launch, "code-traces", "", error) : NULL;
    if (!traces || !launch_wrap(launch, "node", wrapper, error) ||
        !launch_wrap(launch, "nodejs", wrapper, error))
        return false;
    g_autofree char *logs = g_build_filename(launch->folder, "logs", NULL);
    if (mkdir(logs, 0700) != 0)
        return FAIL(error, "cannot make %s: %s", logs, g_strerror(errno));
    g_autofree char *companion = g_build_filename(launch->folder, "companion.node", NULL);
    if (!g_file_set_contents_full(companion, companion_start, companion_end - companion_start,
                                  G_FILE_SET_CONTENTS_NONE, 0644, error))
        return false;
    if (geteuid() == 0)
        open_to_other_users(launch->folder, preload, traces);
    const char *typed = launch->command->pdata[0];
    g_autofree char *name = g_path_get_basename(typed);
    g_autofree char *program = g_find_program_in_path(typed);
    if (launch->is_vm_itself && g_str_has_prefix(name, "node") && program) {
        launch_insert_option(launch, program);
        g_ptr_array_insert(launch->command, 0, g_steal_pointer(&runner));
    }
    return true;
}

/* Each thread's log is isolate-ADDRESS-PID-v8.log, and a process's collections gc-PID-N.json. */
static void collect(struct harvest *harvest) {
    g_autofree char *folder = g_build_filename(harvest->folder, "logs", NULL);
    g_autoptr(GPtrArray) logs = files_in(folder, "-v8.log");
    g_autoptr(GPtrArray) collections = files_in(folder, ".json");
    g_autoptr(GHashTable) processes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    const GPtrArray *lists[] = {logs, collections};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (guint i = 0; i < lists[list]->len; i++) {
            char *path = lists[list]->pdata[i];
            g_auto(GStrv) parts = g_strsplit(strrchr(path, '/'), "-", 0);
            guint count = g_strv_length(parts);
            if (count < 3 || (lists[list] == collections && !file_has_bytes(path)))
                continue;
            if (!g_hash_table_contains(processes, parts[count - 2]))
                g_hash_table_insert(processes, g_strdup(parts[count - 2]), g_ptr_array_new());
            g_ptr_array_add(g_hash_table_lookup(processes, parts[count - 2]), path);
        }
    }
    FOR_EACH_ENTRY (entry, processes) {
        g_ptr_array_add(entry.value, NULL);
        harvest_import(harvest, &v8_importer,
                       (const char *const *)((GPtrArray *)entry.value)->pdata);
    }
}

const struct vm v8_vm = {.name = "v8",
                         .programs = "^(node|nodejs|npm|npx|yarn|pnpm)$",
                         .gives_samples = true,
                         .gives_allocations = true,
                         .call_counter = &v8_call_counter,
                         .standard_units = "^(node|jitstat):",
                         .prepare = prepare,
                         .collect = collect,
                         .importers = {&v8_importer, &cpuprofile_importer}};
