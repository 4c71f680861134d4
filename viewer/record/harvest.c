#include "viewer/record/harvest.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/reader.h"
#include "viewer/base/error.h"
#include "viewer/base/order.h"
#include "viewer/import/destination.h"
#include "viewer/import/import.h"
#include "viewer/record/meter.h"

#define DROP_SUFFIX ".traces"

/* One process's trace, up to its last whole event. */
struct part {
    const char *path;
    uint64_t start;
    uint64_t size;
    uint64_t cpu;
    uint64_t named_cpu; /* in samples, and in time that is said to be lost or the recorder's */
    bool has_samples, has_waits;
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

char *harvest_make_drop(const char *folder, GError **error) {
    g_autofree char *secret = g_uuid_string_random();
    g_autofree char *drop = g_strconcat(folder, "/", secret, DROP_SUFFIX, NULL);
    if (mkdir(drop, 0700) != 0 ||
        (geteuid() == 0 && (chmod(drop, 01733) != 0 || chmod(folder, 0711) != 0))) {
        (void)FAIL(error, "cannot make %s: %s", drop, g_strerror(errno));
        return NULL;
    }
    return g_steal_pointer(&drop);
}

/* Another user may have put a link or a pipe in the drop. */
static FILE *open_part(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK |
                                    (strstr(path, DROP_SUFFIX "/") ? O_NOFOLLOW : 0));
    return descriptor < 0 ? NULL : fdopen(descriptor, "rb");
}

/* `kinds` holds the kind of each cell so far, by its ref. */
static void add_up_cpu(struct part *part, GByteArray *kinds, const struct trace_event *event) {
    if (event->kind == TRACE_CELL) {
        guint known = kinds->len;
        g_byte_array_set_size(kinds, event->ref + 1);
        memset(kinds->data + known, TRACE_CELL_KINDS, event->ref + 1 - known);
        kinds->data[event->ref] = (guint8)MIN(event->cell.kind, TRACE_CELL_KINDS);
    }
    for (size_t i = 0; event->kind == TRACE_COUNTS && i < event->counts.size; i++) {
        struct trace_count count = event->counts.items[i];
        guint8 kind = count.cell < kinds->len ? kinds->data[count.cell] : TRACE_CELL_KINDS;
        part->has_samples |= kind == TRACE_CELL_TIME;
        part->has_waits |= kind == TRACE_CELL_WAITING;
        if (kind == TRACE_CELL_CPU_TIME)
            part->cpu += count.value;
        if (kind == TRACE_CELL_TIME || kind == TRACE_CELL_LOST_TIME ||
            kind == TRACE_CELL_RECORDER_TIME)
            part->named_cpu += count.value;
    }
    if (event->kind == TRACE_HEADER)
        g_byte_array_set_size(kinds, 0);
}

static struct part measure(const char *path) {
    struct part part = {.path = path};
    FILE *file = open_part(path);
    struct trace_reader *reader = file ? trace_reader_new(fileno(file)) : NULL;
    g_autoptr(GByteArray) kinds = g_byte_array_new();
    for (struct trace_event event; reader && trace_read(reader, &event) == TRACE_OK;) {
        if (part.size == 0)
            part.start = event.header.start_unix_ns;
        part.size = trace_reader_offset(reader);
        add_up_cpu(&part, kinds, &event);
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
    g_autoptr(GPtrArray) drops = files_in(harvest->folder, DROP_SUFFIX);
    for (guint i = 0; i < drops->len; i++)
        g_ptr_array_extend_and_steal(paths, files_in(drops->pdata[i], ".mp"));
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    struct traced traced = {0};
    for (guint i = 0; i < paths->len; i++) {
        struct part part = measure(paths->pdata[i]);
        traced.has_samples |= part.has_samples;
        traced.has_waits |= part.has_waits;
        traced.cpu += part.cpu;
        traced.explained_cpu += MAX(part.cpu, part.named_cpu);
        if (part.size > 0)
            g_array_append_val(parts, part);
    }
    g_array_sort(parts, by_start);
    if (parts->len > 0)
        meter_write_account(harvest->folder, traced, trace);
    for (guint i = 0; i < parts->len; i++) {
        const struct part *part = &g_array_index(parts, struct part, i);
        FILE *file = open_part(part->path);
        if (!file || !copy_bytes(file, 0, part->size, trace))
            harvest_note_problem(harvest, g_strerror(errno));
        harvest->processes += file != NULL;
        if (file)
            fclose(file);
        if (fflush(trace) == 0 && !ferror(trace))
            remove_unless_in_use(harvest, part->path);
    }
}
