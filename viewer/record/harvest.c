#include "viewer/record/harvest.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/reader.h"
#include "viewer/base/order.h"
#include "viewer/import/destination.h"
#include "viewer/import/import.h"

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

GPtrArray *files_in(const char *folder, const char *suffix) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, suffix))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, by_pid);
    return paths;
}

void harvest_note_problem(struct harvest *harvest, const char *problem) {
    if (!harvest->problem)
        harvest->problem = g_strdup(problem);
}

bool file_has_bytes(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0;
}

bool harvest_is_in_use(const struct harvest *harvest, const char *path) {
    return harvest->is_snapshot ||
           (harvest->in_use && g_hash_table_contains(harvest->in_use, path));
}

static void remove_unless_in_use(const struct harvest *harvest, const char *path) {
    if (!harvest_is_in_use(harvest, path))
        unlink(path);
}

void harvest_import(struct harvest *harvest, const struct importer *importer,
                    const char *const *logs) {
    g_autofree char *trace = g_strconcat(harvest->folder, strrchr(logs[0], '/'), ".mp", NULL);
    g_autoptr(GError) error = NULL;
    if (file_has_bytes(logs[0]))
        g_free(import_logs(importer, logs, trace, &error));
    else if (!harvest_is_in_use(harvest, logs[0]))
        harvest_note_problem(harvest, "a process that ended before it logged anything");
    if (error)
        harvest_note_problem(harvest, error->message);
    for (; *logs; logs++)
        remove_unless_in_use(harvest, *logs);
}

void harvest_import_each(struct harvest *harvest, const struct importer *importer,
                         const char *suffix) {
    g_autoptr(GPtrArray) logs = files_in(harvest->folder, suffix);
    for (guint i = 0; i < logs->len; i++)
        harvest_import(harvest, importer, (const char *[]){logs->pdata[i], NULL});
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

void harvest_gather(struct harvest *harvest, FILE *trace) {
    g_autoptr(GPtrArray) paths = files_in(harvest->folder, ".mp");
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
            harvest_note_problem(harvest, g_strerror(errno));
        harvest->processes += file != NULL;
        if (file)
            fclose(file);
        remove_unless_in_use(harvest, part->path);
    }
}
