#include "viewer/cli/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/import/destination.h"
#include "viewer/record/live.h"
#include "viewer/record/record.h"
#include "viewer/vms/vms.h"

const char *default_trace(void) {
    const char *variable = g_getenv("JITSTAT_TRACE");
    return variable && *variable && !strstr(variable, "%p") ? variable : "trace.mp";
}

static int snapshot_of(const char *path) {
    g_autofree char *vm = NULL;
    g_autofree char *folder = live_find(path, &vm);
    FILE *trace = folder ? tmpfile() : NULL;
    if (!trace)
        return -1;
    int file = record_snapshot(folder, *vm ? vm_for(vm) : NULL, trace) ? dup(fileno(trace)) : -1;
    fclose(trace);
    if (file >= 0)
        lseek(file, 0, SEEK_SET);
    return file;
}

/* While a recording runs, its path has no file, or the trace of the run before. */
static struct source *open_trace(const char *path, bool follows, GError **error) {
    bool may_be_running = strcmp(path, "-") != 0 && (follows || access(path, F_OK) != 0);
    struct source *source = may_be_running ? source_new_running(path, snapshot_of) : NULL;
    if (source && !follows && source_size(source) == 0) {
        (void)FAIL(error,
                   "%s: it is being recorded, and has nothing in it yet; wait, or use --follow",
                   path);
        source_free(source);
        return NULL;
    }
    return source ? source : source_new(path, error);
}

static GPtrArray *open_all(char *const *paths, bool follows, GError **error) {
    const char *variable = g_getenv("JITSTAT_TRACE");
    char *fallback[] = {(char *)default_trace(), NULL};
    if (!*paths && variable && strstr(variable, "%p")) {
        (void)FAIL(error, "JITSTAT_TRACE=%s names a file for each process; say which to open",
                   variable);
        return NULL;
    }
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(source_free);
    for (char *const *path = *paths ? paths : fallback; *path; path++) {
        struct source *source = open_trace(*path, follows, error);
        if (!source)
            return NULL;
        g_ptr_array_add(sources, source);
    }
    return g_steal_pointer(&sources);
}

bool inputs_open(struct inputs *inputs, const struct options *options, GError **error) {
    inputs->traces = open_all(options->operands, options->follow, error);
    return inputs->traces && (!options->baselines ||
                              (inputs->baselines = open_all(options->baselines, false, error)));
}

void inputs_clear(struct inputs *inputs) {
    model_free(inputs->model);
    model_free(inputs->baseline);
    g_clear_pointer(&inputs->traces, g_ptr_array_unref);
    g_clear_pointer(&inputs->baselines, g_ptr_array_unref);
}

struct model *load_traces(const struct options *options, GPtrArray *sources, unsigned needs,
                          const struct observer *observer, GError **error) {
    struct replay_options replay = {.needs = needs,
                                    .units = options->units,
                                    .span_filter = options->report.filter,
                                    .observer = observer};
    struct model *model = selection_load(options->selection, sources, replay, error);
    g_autofree char *warning = model ? model_warning(model) : NULL;
    if (warning)
        complain("warning: %s", warning);
    return model;
}

bool inputs_load(struct inputs *inputs, const struct options *options, unsigned needs,
                 GError **error) {
    if (inputs_open(inputs, options, error))
        inputs->model = load_traces(options, inputs->traces, needs, NULL, error);
    if (!inputs->model || !inputs->baselines)
        return inputs->model;
    inputs->baseline = load_traces(options, inputs->baselines, needs, NULL, error);
    g_prefix_error(error, "baseline: ");
    return inputs->baseline;
}

static bool is_among(const char *path, const GPtrArray *sources) {
    struct stat status;
    for (guint i = 0; sources && i < sources->len && stat(path, &status) == 0; i++) {
        const struct stat *input = &((const struct source *)sources->pdata[i])->opened;
        if (input->st_dev == status.st_dev && input->st_ino == status.st_ino)
            return true;
    }
    return false;
}

bool is_input(const char *path, const struct inputs *inputs) {
    return inputs && (is_among(path, inputs->traces) || is_among(path, inputs->baselines));
}

FILE *output_open(const char *path, const struct inputs *inputs, GError **error) {
    if (!path || strcmp(path, "-") == 0)
        return stdout;
    if (is_input(path, inputs)) {
        (void)FAIL(error, "%s: the output would replace a trace that is being read", path);
        return NULL;
    }
    FILE *out = tmpfile();
    if (!out)
        (void)FAIL(error, "%s: cannot make a temporary file: %s", path, g_strerror(errno));
    return out;
}

bool output_close(FILE *out, const char *path, GError **error) {
    bool written = fflush(out) == 0 && !ferror(out) &&
                   (out == stdout || destination_write(path, out, (uint64_t)ftello(out)));
    if (!written)
        (void)FAIL(error, "cannot write %s: %s", out == stdout ? "standard output" : path,
                   g_strerror(errno));
    output_abandon(out);
    return written;
}

void output_abandon(FILE *out) {
    if (out != stdout)
        fclose(out);
}

FILE *recording_open(const char *path, GError **error) {
    FILE *trace = NULL;
    if (strcmp(path, "-") == 0)
        (void)FAIL(error, "cannot write the trace to standard output, which is the command's");
    else if (!destination_check(path))
        (void)FAIL(error, "cannot write %s: %s", path, g_strerror(errno));
    else if ((trace = output_open(path, NULL, error)))
        fcntl(fileno(trace), F_SETFD, FD_CLOEXEC);
    return trace;
}

/* Tries folders that are likely to be on different disks. Returns the path, or NULL. */
static char *keep_elsewhere(FILE *trace, uint64_t size) {
    const char *folders[] = {g_get_tmp_dir(), "/var/tmp", "/dev/shm"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(folders[i], "jitview-XXXXXX.mp", NULL);
        int descriptor = g_mkstemp(path);
        if (descriptor < 0)
            continue;
        close(descriptor);
        if (destination_write(path, trace, size))
            return g_steal_pointer(&path);
        unlink(path);
    }
    return NULL;
}

bool recording_close(FILE *trace, const char *path, GError **error) {
    bool is_whole = fflush(trace) == 0 && !ferror(trace);
    uint64_t size = (uint64_t)ftello(trace);
    bool written = is_whole && destination_write(path, trace, size);
    const char *cause = is_whole ? g_strerror(errno) : "there is no room for a temporary file";
    g_autofree char *kept = is_whole && !written ? keep_elsewhere(trace, size) : NULL;
    fclose(trace);
    return written || FAIL(error, "cannot write %s: %s%s%s", path, cause,
                           kept ? "; the recording is kept in " : "", kept ? kept : "");
}
