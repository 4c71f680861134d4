#include "viewer/record/record.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/reader.h"
#include "viewer/base/error.h"
#include "viewer/base/order.h"
#include "viewer/import/destination.h"
#include "viewer/import/import.h"
#include "viewer/record/child.h"

/* One process's trace, up to its last whole event. */
struct part {
    const char *path;
    uint64_t start;
    uint64_t size;
};

/* The order in which processes began, for those whose logs give no start time. */
static int by_pid(gconstpointer left, gconstpointer right) {
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

static GPtrArray *files_in(const char *folder, const char *suffix) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, suffix))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, by_pid);
    return paths;
}

static void note_problem(struct recorded *recorded, const char *problem) {
    if (!recorded->problem)
        recorded->problem = g_strdup(problem);
}

static bool has_bytes(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0;
}

static void import_one(const struct vm *vm, const char *log, const char *inlining,
                       struct recorded *recorded) {
    g_autofree char *trace = g_strconcat(log, ".mp", NULL);
    g_autoptr(GError) error = NULL;
    if (vm->complete_log)
        vm->complete_log(log);
    if (has_bytes(log))
        g_free(import_logs(vm->name, (const char *[]){log, inlining, NULL}, trace, &error));
    else
        note_problem(recorded, "a process that ended before it logged anything");
    if (error)
        note_problem(recorded, error->message);
    unlink(log);
}

/* The inlining log does not say which process wrote a line, so it is of use with one alone. */
static void import_all(const struct vm *vm, const char *folder, const char *inlining,
                       struct recorded *recorded) {
    g_autoptr(GPtrArray) logs = files_in(folder, ".log");
    if (logs->len > 1 && has_bytes(inlining))
        note_problem(recorded, "inlining decisions, which several processes wrote to one stream");
    for (guint i = 0; i < logs->len; i++)
        import_one(vm, logs->pdata[i], logs->len == 1 && has_bytes(inlining) ? inlining : NULL,
                   recorded);
}

static struct part measure(const char *path) {
    struct part part = {.path = path};
    FILE *file = fopen(path, "rbe");
    struct trace_reader *reader = file ? trace_reader_new(fileno(file)) : NULL;
    for (struct trace_event event; reader && trace_read(reader, &event) == TRACE_OK;) {
        if (part.size == 0)
            part.start = event.header.start_unix_ns;
        part.size = trace_reader_offset(reader);
    }
    g_clear_pointer(&reader, trace_reader_free);
    if (file)
        fclose(file);
    return part;
}

static int by_start(gconstpointer left, gconstpointer right) {
    return COMPARE(((const struct part *)left)->start, ((const struct part *)right)->start);
}

static void gather(const char *folder, FILE *trace, struct recorded *recorded) {
    g_autoptr(GPtrArray) paths = files_in(folder, ".mp");
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    for (guint i = 0; i < paths->len; i++) {
        struct part part = measure(paths->pdata[i]);
        if (part.size > 0)
            g_array_append_val(parts, part);
    }
    g_array_sort(parts, by_start);
    for (guint i = 0; i < parts->len; i++) {
        const struct part *part = &g_array_index(parts, struct part, i);
        FILE *file = fopen(part->path, "rbe");
        if (!file || !copy_bytes(file, 0, part->size, trace))
            note_problem(recorded, g_strerror(errno));
        recorded->processes += file != NULL;
        if (file)
            fclose(file);
    }
}

static void remove_folder(const char *folder) {
    g_autoptr(GPtrArray) paths = files_in(folder, "");
    for (guint i = 0; i < paths->len; i++)
        unlink(paths->pdata[i]);
    rmdir(folder);
}

static bool run(struct launch *launch, const struct vm *vm, FILE *trace, struct recorded *recorded,
                GError **error) {
    g_autofree char *pattern = g_build_filename(launch->folder, "%p.mp", NULL);
    g_autofree char *inlining_path = g_build_filename(launch->folder, "inlining", NULL);
    launch->environment = g_environ_setenv(launch->environment, "JITSTAT_TRACE", pattern, TRUE);
    if (vm && !vm->prepare(launch, error))
        return false;
    FILE *inlining = launch->logs_inlining_to_stderr ? fopen(inlining_path, "we") : NULL;
    bool ran = child_run(launch, inlining, &recorded->status, error);
    if (inlining)
        fclose(inlining);
    if (vm)
        import_all(vm, launch->folder, inlining_path, recorded);
    gather(launch->folder, trace, recorded);
    if (recorded->processes == 0)
        note_problem(recorded, vm ? "no process of that VM left a trace or a log"
                                  : "the command is not linked with libjitstat; if it starts a VM, "
                                    "name that with --vm");
    return ran;
}

bool record_command(char *const *command, const char *vm_name, FILE *trace,
                    struct recorded *recorded, GError **error) {
    const struct vm *vm = vm_for(vm_name ? vm_name : command[0]);
    if (vm_name && !vm)
        return FAIL(error, "--vm %s: the VMs are cpython, ruby, spidermonkey, moarvm and hotspot",
                    vm_name);
    g_autofree char *made = g_dir_make_tmp("jitview-XXXXXX", error);
    if (!made)
        return false;
    g_autofree char *folder = g_canonicalize_filename(made, NULL);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (char *const *word = command; *word; word++)
        g_ptr_array_add(words, g_strdup(*word));
    g_ptr_array_add(words, NULL);
    struct launch launch = {.command = words,
                            .environment = g_get_environ(),
                            .folder = folder,
                            .is_vm_itself = vm == vm_for(command[0])};
    bool ran = run(&launch, vm, trace, recorded, error);
    g_strfreev(launch.environment);
    remove_folder(folder);
    return ran;
}
