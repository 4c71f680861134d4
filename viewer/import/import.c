#include "viewer/import/import.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/import/destination.h"
#include "viewer/import/lines.h"
#include "viewer/import/output.h"

struct import {
    const struct importer *importer;
    void *state;
    struct output *output;
};

static bool fail(GError **error, const char *subject, const char *cause) {
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s: %s", subject, cause);
    return false;
}

static bool is_standard_stream(const char *path) {
    return strcmp(path, "-") == 0;
}

static bool find_file(const char *path, int stream, struct stat *status) {
    int result = is_standard_stream(path) ? fstat(stream, status) : stat(path, status);
    return result == 0 && S_ISREG(status->st_mode);
}

static bool check_paths(const char *vm, const char *const *logs, const char *path, GError **error) {
    struct stat output;
    struct stat log;
    if (!logs[0])
        return fail(error, vm, "no log was given to import");
    if (is_standard_stream(path) && isatty(STDOUT_FILENO))
        return fail(error, "standard output", "a trace is not written to a terminal");
    if (!destination_check(path))
        return fail(error, path, g_strerror(errno));
    if (!find_file(path, STDOUT_FILENO, &output))
        return true;
    for (; *logs; logs++)
        if (find_file(*logs, STDIN_FILENO, &log) && log.st_dev == output.st_dev &&
            log.st_ino == output.st_ino)
            return fail(error, path, "the output is also a log to import; give another name");
    return true;
}

static void read_bytes(struct import *import, struct input *input) {
    char bytes[64 * 1024];
    for (size_t size; import->output->error == 0 && !import->output->refusal &&
                      (size = input_read(input, bytes, sizeof bytes)) > 0;)
        import->importer->read_bytes(import->state, bytes, size);
}

static void read_lines(struct import *import, struct input *input) {
    struct lines *lines = g_new0(struct lines, 1);
    struct trace_text line;
    lines->input = input;
    while (import->output->error == 0 && lines_next(lines, &line))
        import->output->skipped += !import->importer->read_line(import->state, line);
    import->output->skipped += lines->too_long;
    g_free(lines);
}

static bool read_log(struct import *import, const char *path, GError **error) {
    bool piped = is_standard_stream(path);
    const char *name = piped ? "standard input" : path;
    int descriptor = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail(error, name, g_strerror(errno));
    import->output->log_path = path;
    struct input *input = input_new(descriptor);
    (import->importer->read_line ? read_lines : read_bytes)(import, input);
    g_autofree char *failure = g_strdup(input_failure(input));
    bool is_compressed = input_is_compressed(input);
    input_free(input);
    if (!piped)
        close(descriptor);
    bool found = import->importer->end_log(import->state) || import->output->error != 0;
    if (!found || (failure && !is_compressed))
        return fail(error, name,
                    failure                   ? failure
                    : import->output->refusal ? import->output->refusal
                                              : import->importer->refusal);
    if (failure)
        complain("warning: %s: %s", name, failure);
    return true;
}

static bool publish(struct output *output, const char *path, GError **error) {
    if (output->error == 0 && fflush(output->trace) != 0)
        output->error = errno;
    if (output->error == EOVERFLOW)
        return fail(error, path, "the logs define more things than a trace can hold");
    if (output->error != 0) {
        g_autofree char *cause =
            g_strdup_printf("cannot build it in " P_tmpdir ": %s", g_strerror(output->error));
        return fail(error, path, cause);
    }
    return destination_write(path, output->trace, (uint64_t)ftello(output->trace)) ||
           fail(error, path, g_strerror(errno));
}

static char *summarise(const struct import *import, const char *found, const char *path) {
    const struct output *output = import->output;
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%s: imported %s", is_standard_stream(path) ? "standard output" : path,
                    found);
    if (output->processes > 1)
        g_string_append_printf(line, " from %" PRIu64 " processes", output->processes);
    g_string_append_printf(line, "; %" PRIu64 " %s%s skipped", output->skipped,
                           import->importer->piece, plural(output->skipped));
    if (output->incomplete > 0)
        g_string_append(line, "; incomplete: a log is cut short");
    return g_string_free(line, false);
}

static bool is_early(const struct importer *importer, const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    return importer->early && strstr(name, importer->early);
}

char *import_logs(const struct importer *importer, const char *const *logs, const char *output,
                  GError **error) {
    struct import import = {.importer = importer};
    if (!check_paths(importer->name, logs, output, error))
        return NULL;
    import.output = output_new();
    import.state = import.importer->start(import.output);
    bool done = true;
    for (int pass = 0; pass < 2; pass++)
        for (const char *const *log = logs; *log && done; log++)
            if (is_early(importer, *log) == (pass == 0))
                done = read_log(&import, *log, error);
    g_autofree char *found = import.importer->finish(import.state);
    done = done && publish(import.output, output, error);
    char *summary = done ? summarise(&import, found, output) : NULL;
    output_free(import.output);
    return summary;
}
