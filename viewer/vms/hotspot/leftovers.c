#include "viewer/vms/hotspot/leftovers.h"

#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "viewer/import/destination.h"
#include "viewer/import/lines.h"
#include "viewer/import/pattern.h"

/* /tmp is shared, so only the user's own files are taken. */
static void take_file(const char *path, FILE *log) {
    struct stat status;
    bool is_own =
        lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid();
    FILE *file = is_own ? fopen(path, "rbe") : NULL;
    if (!file)
        return;
    if (fputc('\n', log) != EOF && copy_bytes(file, 0, (uint64_t)status.st_size, log) &&
        fflush(log) == 0)
        unlink(path);
    fclose(file);
}

/* The log names them. A search by pid could find those of an earlier JVM. */
static GPtrArray *named_files(FILE *log, const char *log_name) {
    int pid_size = (int)strcspn(log_name, "_");
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree struct lines *lines = g_new0(struct lines, 1);
    lines->input = input_new(fileno(log));
    for (struct trace_text line; lines_next(lines, &line) && !text_is(line, "</tty>");) {
        uint64_t thread = 0;
        if (match(line, "<thread_logfile thread='%u'%*", &thread))
            g_ptr_array_add(paths, g_strdup_printf("/tmp/hs_c%" G_GUINT64_FORMAT "_%.*s.log",
                                                   thread, pid_size, log_name));
    }
    input_free(lines->input);
    return paths;
}

void hotspot_take_leftovers(const char *log) {
    FILE *file = fopen(log, "a+be");
    if (!file)
        return;
    g_autofree char *name = g_path_get_basename(log);
    g_autoptr(GPtrArray) paths = named_files(file, name);
    for (guint i = 0; i < paths->len; i++)
        take_file(paths->pdata[i], file);
    fclose(file);
}
