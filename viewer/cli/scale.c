/* --scale. The trace is the whole recording of the largest run that worked, and then an account
 * with the samples and calls of every run. Counting calls would distort the times, so it takes
 * runs of its own. */
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/cli/commands.h"
#include "viewer/cli/files.h"
#include "viewer/cli/runs.h"
#include "viewer/cli/scale_account.h"
#include "viewer/compare/growth.h"
#include "viewer/import/destination.h"
#include "viewer/record/child.h"
#include "viewer/vms/detection.h"

#define PLACEHOLDER "{}"

/* On a shared machine one run may take twice the CPU time of the next, which moves an exponent by a
 * half. Where that could decide a finding, the sizes are run again and the fastest runs are kept.
 */
enum { MOST_ROUNDS = 3 };
static const double most_repeating_ns = 60e9;

/* Past the two smallest sizes, calls are counted only if that is expected to take less. */
static const double most_counting_ns = 10e9;

struct sized_run {
    const char *word; /* as it was typed */
    double size;
    char name[G_ASCII_DTOSTR_BUF_SIZE]; /* the size, in decimal */
    struct recording timed;
    char *failure; /* NULL if it worked, or was never started */
};

struct scaling {
    const struct options *options;
    struct sized_run runs[MOST_SIZES];
    unsigned count;
};

static bool has_worked(const struct sized_run *run) {
    return run->timed.trace && !run->failure;
}

static bool read_size(const char *word, struct sized_run *run, GError **error) {
    char *end = NULL;
    struct stat file;
    *run = (struct sized_run){word, g_ascii_strtod(word, &end)};
    if (end == word || *end || !isfinite(run->size)) {
        if (stat(word, &file) != 0 || !S_ISREG(file.st_mode))
            return FAIL(error, "--scale: '%s' is neither a number nor a file", word);
        run->size = (double)file.st_size;
    }
    g_ascii_formatd(run->name, sizeof run->name, "%.15g", run->size);
    return run->size > 0 || FAIL(error, "--scale: the size of '%s' is not above 0", word);
}

static int smallest_first(const void *left, const void *right) {
    return COMPARE(((const struct sized_run *)left)->size, ((const struct sized_run *)right)->size);
}

static bool read_sizes(struct scaling *scaling, char **words, GError **error) {
    for (; *words; words++) {
        if (!*g_strstrip(*words))
            continue;
        if (scaling->count == MOST_SIZES)
            return FAIL(error, "--scale: give at most %d sizes", MOST_SIZES);
        if (!read_size(*words, &scaling->runs[scaling->count++], error))
            return false;
    }
    struct sized_run *runs = scaling->runs;
    qsort(runs, scaling->count, sizeof *runs, smallest_first);
    if (scaling->count < 2)
        return FAIL(error, "--scale: give two sizes or more, such as 1000,2000,4000");
    for (unsigned i = 1; i < scaling->count; i++)
        if (g_str_equal(runs[i].name, runs[i - 1].name))
            return FAIL(error, "--scale: '%s' and '%s' have the same size", runs[i - 1].word,
                        runs[i].word);
    if (sizes_are_too_close(runs[0].size, runs[scaling->count - 1].size))
        complain("warning: these sizes are too close to tell how time grows; try %s,%.15g,%.15g",
                 runs[0].name, 2 * runs[0].size, 4 * runs[0].size);
    return true;
}

static bool has_placeholder(char *const *words, GError **error) {
    for (; *words; words++)
        if (strstr(*words, PLACEHOLDER))
            return true;
    return FAIL(error, "--scale: the command has no " PLACEHOLDER " to stand for the size");
}

static struct launch launch_for(const struct scaling *scaling, const struct sized_run *run) {
    g_auto(GStrv) words = g_strdupv(scaling->options->operands);
    for (char **word = words; *word; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, PLACEHOLDER, -1);
        g_free(*word);
        *word = g_strjoinv(run->word, parts);
    }
    struct launch launch = launch_new(words);
    launch.streams[STDIN_FILENO] = run_input();
    return launch;
}

/* False if no other size could fare better. */
static bool profile(struct scaling *scaling, unsigned index, GError **error) {
    struct sized_run *run = &scaling->runs[index];
    struct launch launch = launch_for(scaling, run);
    launch.is_profile = true;
    launch.wants_allocations = scaling->options->allocations;
    const struct vm *vm = run->timed.vm = detect_vm(&launch, scaling->options->vm);
    if (vm && !vm->gives_samples) {
        launch_clear(&launch);
        run->timed.status = STATUS_ERROR;
        return FAIL(error, "--scale needs samples of time, which %s does not give", vm->name);
    }
    complain("size %s (%u of %u)", run->word, index + 1, scaling->count);
    g_autoptr(GError) failure = NULL;
    if (run_recorded(&run->timed, &launch, &failure))
        return true;
    run->failure = g_strdup_printf("size %s is left out: %s", run->word, failure->message);
    if (run->timed.elapsed == 0 || (run->timed.status == 0 && index == 0)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    complain("%s", run->failure);
    return true;
}

/* Records a size again, with its output unseen. The trace is NULL if that failed. */
static struct recording run_again(const struct scaling *scaling, const struct sized_run *run,
                                  bool counts_calls) {
    struct launch launch = launch_for(scaling, run);
    const struct vm *vm = detect_vm(&launch, scaling->options->vm);
    struct recording again = {.vm = vm && counts_calls ? vm->call_counter : vm};
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    launch.streams[STDOUT_FILENO] = launch.streams[STDERR_FILENO] = nothing;
    launch.is_profile = !counts_calls;
    launch.wants_allocations = !counts_calls && scaling->options->allocations;
    complain("size %s again, to %s", run->word, counts_calls ? "count calls" : "be sure");
    g_autoptr(GError) failure = NULL;
    if (!run_recorded(&again, &launch, &failure)) {
        complain("that run is left out: %s", failure->message);
        g_clear_pointer(&again.trace, fclose);
    }
    close(nothing);
    return again;
}

static void add_counted_calls(const struct scaling *scaling, struct account_writer *account,
                              const struct model *largest, GPtrArray *sources) {
    unsigned done = 0;
    double slowdown = 0;
    for (const struct sized_run *run = scaling->runs; run < scaling->runs + scaling->count; run++) {
        if (!has_worked(run))
            continue;
        if (signals_received() || (run->timed.vm && !run->timed.vm->call_counter) ||
            (done >= 2 && slowdown * (double)run->timed.cpu > most_counting_ns))
            return;
        struct recording counted = run_again(scaling, run, true);
        struct model *model =
            counted.trace ? run_load(counted.trace, scaling->options, 0, sources, NULL) : NULL;
        bool has_calls = model && model->contents & HAS_CALLS;
        if (has_calls)
            scale_account_add_calls(account, run->name, model, largest);
        model_free(model);
        g_clear_pointer(&counted.trace, fclose);
        if (!has_calls)
            return;
        done++;
        slowdown = (double)counted.cpu / (double)MAX(run->timed.cpu, 1);
    }
}

static bool write_trace(const struct scaling *scaling, const struct sized_run *largest, FILE *trace,
                        bool counts_calls, GError **error) {
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(source_free);
    struct model *whole = run_load(largest->timed.trace, scaling->options, 0, sources, error);
    if (!whole)
        return false;
    copy_bytes(largest->timed.trace, 0, source_size(sources->pdata[0]), trace);
    struct account_writer *account = account_begin(trace, whole->origin);
    for (const struct sized_run *run = scaling->runs; run < scaling->runs + scaling->count; run++) {
        if (run->failure)
            account_define(account, &(struct trace_event){TRACE_NOTICE,
                                                          .notice = {trace_text_of(run->failure)}});
        struct model *model =
            has_worked(run) ? run_load(run->timed.trace, scaling->options, 0, sources, NULL) : NULL;
        if (model)
            scale_account_add_samples(account, run->name, model);
        if (model && model->contents & HAS_CALLS)
            scale_account_add_calls(account, run->name, model, whole);
        model_free(model);
    }
    if (counts_calls && !(whole->contents & HAS_CALLS) && largest > scaling->runs &&
        !sizes_are_too_close(scaling->runs[0].size, largest->size))
        add_counted_calls(scaling, account, whole, sources);
    account_end(account, 0);
    model_free(whole);
    return true;
}

static bool is_in_doubt(const struct scaling *scaling, const struct sized_run *largest) {
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(source_free);
    FILE *draft = run_scratch_file(NULL);
    struct model *model =
        draft && write_trace(scaling, largest, draft, false, NULL) && fflush(draft) == 0
            ? run_load(draft, scaling->options, 0, sources, NULL)
            : NULL;
    struct growth *growth = model ? growth_new(model) : NULL;
    bool has_doubt = growth && growth_is_in_doubt(growth);
    g_clear_pointer(&growth, growth_free);
    model_free(model);
    g_clear_pointer(&draft, fclose);
    return has_doubt;
}

static void settle_doubt(struct scaling *scaling, const struct sized_run *largest) {
    for (int round = 1; round < MOST_ROUNDS && !signals_received() &&
                        (double)round * (double)largest->timed.elapsed < most_repeating_ns &&
                        is_in_doubt(scaling, largest);
         round++) {
        for (struct sized_run *run = scaling->runs; run <= largest && !signals_received(); run++) {
            if (!has_worked(run))
                continue;
            struct recording again = run_again(scaling, run, false);
            bool is_faster = again.trace && again.cpu < run->timed.cpu;
            g_clear_pointer(is_faster ? &run->timed.trace : &again.trace, fclose);
            if (is_faster)
                run->timed = again;
        }
    }
}

static int run_all(struct scaling *scaling, FILE *trace, const char *path, GError **error) {
    const struct sized_run *largest = NULL;
    int status = STATUS_DONE;
    g_autoptr(GError) obstacle = NULL;
    for (unsigned i = 0; i < scaling->count && !signals_received() && !obstacle; i++) {
        const struct sized_run *run = &scaling->runs[i];
        if (profile(scaling, i, &obstacle) && has_worked(run))
            largest = run;
        else if (status == STATUS_DONE)
            status = run->timed.status ? run->timed.status : STATUS_ERROR;
    }
    if (obstacle)
        complain("%s", obstacle->message);
    else if (!largest)
        complain("no size worked, so %s was not written", path);
    if (largest)
        settle_doubt(scaling, largest);
    if (!largest || !write_trace(scaling, largest, trace, true, error)) {
        fclose(trace);
    } else if (recording_close(trace, path, error)) {
        report_in_brief(path);
        say_how_to_open(path, &largest->timed);
        return status;
    }
    return status ? status : STATUS_ERROR;
}

int command_scale(const struct options *options, GError **error) {
    if (!*options->operands)
        return wrong_usage(options, error);
    const char *path = options->output ? options->output : default_trace();
    struct scaling scaling = {options};
    g_auto(GStrv) words = g_strsplit(options->scale, ",", -1);
    FILE *trace = has_placeholder(options->operands, error) && read_sizes(&scaling, words, error)
                      ? recording_open(path, error)
                      : NULL;
    int status = trace ? run_all(&scaling, trace, path, error) : STATUS_ERROR;
    for (unsigned i = 0; i < scaling.count; i++) {
        g_clear_pointer(&scaling.runs[i].timed.trace, fclose);
        g_free(scaling.runs[i].failure);
    }
    if (!*error)
        child_share_interruption();
    return status;
}
