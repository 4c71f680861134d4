/* --compare. The verdict comes from plain runs, so recording cannot bend it. Profiled runs follow,
 * only to explain it. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/cli/commands.h"
#include "viewer/cli/files.h"
#include "viewer/cli/runs.h"
#include "viewer/compare/versions.h"
#include "viewer/import/destination.h"
#include "viewer/model/account.h"
#include "viewer/print/comparison.h"
#include "viewer/record/child.h"
#include "viewer/vms/detection.h"

enum {
    /* Without --runs, it stops at so many pairs, or at so many seconds once it has the least. */
    MOST_PAIRS = 1000,
    MOST_SECONDS = 180,
    LEAST_PAIRS = 10,

    MOST_PROFILES_PER_PAIR = 4,
    MOST_PROFILING_SECONDS = 30,
    SECONDS_BETWEEN_LINES = 5, /* of progress, where it is not on a terminal */
    ERROR_BYTES_SHOWN = 1000,
    LEAST_FINDING_PERCENT = 5, /* a smaller one comes and goes by chance */
};

struct contestant {
    const char *name;
    char **words;
    char *digest; /* of its first output */
    struct recording profiles;
    struct model *model;
};

struct contest {
    const struct options *options;
    struct contestant sides[SIDES];
    struct comparison result;
    FILE *output, *errors; /* of the latest run */
    GArray *pairs;
    unsigned profile_count;
    GPtrArray *sources;
    struct arena texts;
    int64_t progress_at;
};

static double seconds_since(int64_t start) {
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

/* On a terminal each line replaces the last, and NULL clears it. */
static void show_progress(struct contest *contest, char *taken) {
    g_autofree char *line = taken;
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r%s\033[K", line ? line : "");
    } else if (line && seconds_since(contest->progress_at) >= SECONDS_BETWEEN_LINES) {
        complain("%s", line);
        contest->progress_at = g_get_monotonic_time();
    }
}

static bool split(struct contestant *side, const char *command, GError **error) {
    static const char *const operators[] = {"|", "||", "&&", ";", "<", ">", ">>", "2>&1", NULL};
    g_autoptr(GError) cause = NULL;
    if (!g_shell_parse_argv(command, NULL, &side->words, &cause))
        return FAIL(error, "--compare: cannot split %s into words: %s", side->name, cause->message);
    for (char **word = side->words; *word; word++)
        if (g_strv_contains(operators, *word))
            complain("warning: no shell runs %s, so its %s is an argument; use sh -c '...'",
                     side->name, *word);
    return true;
}

static int emptied(FILE *file) {
    int descriptor = fileno(file);
    G_GNUC_UNUSED int failed = ftruncate(descriptor, 0);
    lseek(descriptor, 0, SEEK_SET);
    return descriptor;
}

static struct launch launch_for(const struct contest *contest, const struct contestant *side) {
    struct launch launch = launch_new(side->words);
    launch.streams[STDIN_FILENO] = run_input();
    launch.streams[STDOUT_FILENO] = emptied(contest->output);
    launch.streams[STDERR_FILENO] = emptied(contest->errors);
    return launch;
}

static void check_output(struct contest *contest, struct contestant *side) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    guchar buffer[BUFSIZ];
    off_t offset = 0;
    for (ssize_t size; (size = pread(fileno(contest->output), buffer, sizeof buffer, offset)) > 0;
         offset += size)
        g_checksum_update(checksum, buffer, size);
    if (!side->digest)
        side->digest = g_strdup(g_checksum_get_string(checksum));
    contest->result.has_varying_output |=
        !g_str_equal(side->digest, g_checksum_get_string(checksum));
}

static void show_last_errors(const struct contest *contest) {
    char text[ERROR_BYTES_SHOWN + 1] = "";
    off_t start = MAX(lseek(fileno(contest->errors), 0, SEEK_END) - ERROR_BYTES_SHOWN, 0);
    if (pread(fileno(contest->errors), text, ERROR_BYTES_SHOWN, start) <= 0)
        return;
    const char *line_end = start > 0 ? strchr(text, '\n') : NULL;
    fprintf(stderr, "%s\n", g_strchomp(line_end && line_end[1] ? (char *)line_end + 1 : text));
}

/* False if it failed, or with no error if it was interrupted. */
static bool run_plain(struct contest *contest, enum side which, struct timing *timing,
                      GError **error) {
    struct contestant *side = &contest->sides[which];
    struct launch launch = launch_for(contest, side);
    struct child child;
    bool has_started = !signals_received() && child_start(&child, &launch, error);
    launch_clear(&launch);
    g_prefix_error(error, "--compare: %s: ", side->name);
    if (!has_started)
        return false;
    child_wait(&child, NULL);
    if (signals_received())
        return false;
    if (child.status != 0) {
        show_progress(contest, NULL);
        show_last_errors(contest);
        return FAIL(error, "--compare: %s failed with status %d, so nothing is compared: %s",
                    side->name, child.status, contest->result.commands[which]);
    }
    *timing =
        (struct timing){(double)child.elapsed, (double)child.usage.cpu, (double)child.usage.peak,
                        (double)child.usage.main_cpu, (double)child.usage.main_queue};
    check_output(contest, side);
    return true;
}

static bool run_pair(struct contest *contest, enum side first, struct pair *pair, GError **error) {
    return run_plain(contest, first, &pair->runs[first], error) &&
           run_plain(contest, !first, &pair->runs[!first], error);
}

static const struct judgement *judge(struct contest *contest, bool is_final) {
    contest->result.judgement =
        pairs_judge((const struct pair *)(void *)contest->pairs->data, contest->pairs->len,
                    contest->options->tolerance, is_final);
    return &contest->result.judgement;
}

static bool is_at_limit(const struct contest *contest, int64_t start) {
    guint count = contest->pairs->len;
    return contest->options->runs ? count >= contest->options->runs
                                  : count >= MOST_PAIRS || (count >= LEAST_PAIRS &&
                                                            seconds_since(start) >= MOST_SECONDS);
}

/* A coin orders every other pair, and the next has the opposite order, so that neither command
 * gains by going first. */
static void time_pairs(struct contest *contest, GError **error) {
    int64_t start = g_get_monotonic_time();
    struct pair pair;
    enum side first = OLD;
    show_progress(contest, g_strdup("warming up"));
    bool goes_on = run_pair(contest, first, &pair, error);
    while (goes_on && !is_at_limit(contest, start)) {
        first = contest->pairs->len % 2 ? !first : g_random_boolean();
        if (!run_pair(contest, first, &pair, error))
            break;
        g_array_append_val(contest->pairs, pair);
        const struct judgement *so_far = judge(contest, false);
        struct estimate wall = so_far->wall;
        goes_on = so_far->outcome == OUTCOME_UNSURE;
        show_progress(contest,
                      isinf(wall.high)
                          ? g_strdup_printf("pair %zu: %+.1f%%", so_far->pairs, wall.change)
                          : g_strdup_printf("pair %zu: %+.1f%% (%+.1f%% to %+.1f%%)", so_far->pairs,
                                            wall.change, wall.low, wall.high));
    }
    judge(contest, true);
    contest->result.is_interrupted = signals_received();
    contest->result.has_same_output =
        !contest->result.has_varying_output &&
        g_strcmp0(contest->sides[OLD].digest, contest->sides[NEW].digest) == 0;
}

static bool profile(struct contest *contest, struct contestant *side, GError **error) {
    struct launch launch = launch_for(contest, side);
    launch.is_profile = true;
    side->profiles.vm = detect_vm(&launch, contest->options->vm);
    if (!side->profiles.vm || side->profiles.vm->gives_samples)
        return run_recorded(&side->profiles, &launch, error);
    launch_clear(&launch);
    return FAIL(error, "%s gives no samples", side->profiles.vm->name);
}

static bool load(struct contest *contest, const struct options *options, GError **error) {
    for (struct contestant *side = contest->sides; side < contest->sides + SIDES; side++) {
        model_free(side->model);
        side->model = run_load(side->profiles.trace, options,
                               options->page ? html_needs() : view_named("findings")->needs,
                               contest->sources, error);
        if (!side->model || !(side->model->contents & HAS_SAMPLED_TIME))
            return side->model && FAIL(error, "%s has no samples of time", side->name);
    }
    return true;
}

/* Loads the profiles so that a file has one name in both, wherever each command keeps it. */
static bool load_alike(struct contest *contest, GError **error) {
    struct options options = *contest->options;
    if (!load(contest, &options, error))
        return false;
    if (!options.page || options.units.strip_prefixes)
        return true;
    g_auto(GStrv) prefixes =
        versions_prefixes(contest->sides[OLD].model, contest->sides[NEW].model);
    options.units.strip_prefixes = prefixes;
    return !*prefixes || load(contest, &options, error);
}

static bool has_finding(const struct table *findings, const struct row *like) {
    FOR_EACH_CHILD (row, findings->root)
        if (value_compare(row->values[0], like->values[0]) == 0 &&
            value_compare(row_value(findings, row, "method"),
                          row_value(findings, like, "method")) == 0)
            return true;
    return false;
}

/* The faster side has findings that are new only because the rest of its run has shrunk. */
static bool is_of_the_change(const struct comparison *result, enum side side, const char *method) {
    bool is_slower_side = (result->judgement.wall.change > 0) == (side == NEW);
    for (guint i = 0; i < result->changes->len && !is_slower_side; i++) {
        const struct change *change = &g_array_index(result->changes, struct change, i);
        if (g_str_equal(change->method->name, method))
            return change->weights[side] > change->weights[!side];
    }
    return is_slower_side;
}

static void compare_findings(struct contest *contest) {
    struct table *tables[SIDES];
    for (enum side side = OLD; side < SIDES; side++)
        tables[side] = view_findings(contest->sides[side].model, &(struct view_options){0});
    for (enum side side = OLD; side < SIDES; side++) {
        const struct table *table = tables[side];
        FOR_EACH_CHILD (row, table->root) {
            double cost = (double)value_number(row_value(table, row, "cost"));
            struct value method = row_value(table, row, "method");
            if (cost >= LEAST_FINDING_PERCENT && method.type == VALUE_TEXT &&
                !has_finding(tables[!side], row) &&
                is_of_the_change(&contest->result, side, method.text))
                g_ptr_array_add(contest->result.findings[side],
                                g_strdup_printf("%s, at %s (%.0f%% of %s)", row->values[0].text,
                                                row_value(table, row, "where").text, cost,
                                                contest->sides[side].name));
        }
    }
    table_free(tables[OLD]);
    table_free(tables[NEW]);
}

/* The machine's speed differs from one profile to the next by more than a small change. So the
 * profiles give only each method's share, and the CPU time is that of the many plain runs. */
static void find_changes(struct contest *contest) {
    struct estimate cpu = contest->result.judgement.cpu;
    struct weighed_run runs[SIDES];
    for (enum side side = OLD; side < SIDES; side++) {
        struct account account = account_of(contest->sides[side].model);
        runs[side] = (struct weighed_run){contest->sides[side].model,
                                          (side == OLD ? cpu.old : cpu.new) /
                                              (double)MAX(account_own_cpu(&account), 1),
                                          1.0 / contest->profile_count};
    }
    contest->result.changes = changes_between(runs, MEASURE_WALL);
}

/* A change of a tenth stands out from the error of sampling after five seconds of each command, at
 * 250 samples a second. One that is twice as large needs a quarter of that. */
static double profiles_wanted(const struct judgement *judgement) {
    double longer = MAX(judgement->wall.old, judgement->wall.new);
    double tenths = 10 * fabs(judgement->wall.new - judgement->wall.old) / longer;
    double seconds = CLAMP(5 / (tenths * tenths), 1, 5);
    return MIN(seconds * 1e9 / longer, (double)(MOST_PROFILES_PER_PAIR * judgement->pairs));
}

static void explain(struct contest *contest) {
    g_autoptr(GError) obstacle = NULL;
    int64_t start = g_get_monotonic_time();
    do {
        show_progress(contest, g_strdup_printf("profiling pair %u", ++contest->profile_count));
    } while (profile(contest, &contest->sides[OLD], &obstacle) && !signals_received() &&
             profile(contest, &contest->sides[NEW], &obstacle) && !signals_received() &&
             contest->profile_count < profiles_wanted(&contest->result.judgement) &&
             seconds_since(start) < MOST_PROFILING_SECONDS);
    if (!obstacle && !signals_received() && load_alike(contest, &obstacle)) {
        find_changes(contest);
        compare_findings(contest);
    } else {
        contest->result.obstacle = arena_printf(
            &contest->texts, "No profile explains it: %s.",
            obstacle && !signals_received() ? obstacle->message : "profiling was interrupted");
    }
}

static bool write_page(const struct contest *contest, GError **error) {
    const struct comparison *result = &contest->result;
    g_auto(GStrv) sentences = comparison_sentences(result);
    struct table *changes = comparison_table(result, true);
    if (contest->profile_count > 1)
        table_note(changes, arena_printf(&changes->arena,
                                         "The rest of this page adds up %u profiled runs of each.",
                                         contest->profile_count));
    struct html_subject subject = {result->changes ? contest->sides[NEW].model : NULL,
                                   result->changes ? contest->sides[OLD].model : NULL,
                                   result->commands[NEW],
                                   result->commands[OLD],
                                   sentences[0],
                                   (const char *const *)sentences + 1,
                                   changes->root->first_child ? changes : NULL};
    bool is_written = page_write(contest->options, &subject, NULL, error);
    table_free(changes);
    return is_written;
}

/* Finds out before the runs, which take a while. */
static bool can_write(const char *path, GError **error) {
    return !path || g_str_equal(path, "-") || destination_check(path) ||
           FAIL(error, "cannot write %s: %s", path, g_strerror(errno));
}

static int hold(struct contest *contest, GError **error) {
    const struct options *options = contest->options;
    if (!split(&contest->sides[OLD], options->operands[OLD], error) ||
        !split(&contest->sides[NEW], options->operands[NEW], error) ||
        !(contest->output = run_scratch_file(error)) ||
        !(contest->errors = run_scratch_file(error)))
        return STATUS_ERROR;
    FILE *out = can_write(options->page, error) && can_write(options->output, error)
                    ? output_open(options->output, NULL, error)
                    : NULL;
    if (!out)
        return STATUS_ERROR;
    signals_outlive();
    time_pairs(contest, error);
    enum outcome outcome = contest->result.judgement.outcome;
    struct estimate wall = contest->result.judgement.wall;
    bool is_unchanged = outcome == OUTCOME_SAME && wall.low <= 0 && wall.high >= 0;
    if (!*error && !signals_received() && (!is_unchanged || options->page))
        explain(contest);
    show_progress(contest, NULL);
    if (*error) {
        output_abandon(out);
        return STATUS_ERROR;
    }
    comparison_print(out, &contest->result, options->print);
    if (!output_close(out, options->output, error) ||
        (options->page && !write_page(contest, error)))
        return STATUS_ERROR;
    return outcome == OUTCOME_SLOWER   ? STATUS_CHECK_FAILED
           : outcome == OUTCOME_UNSURE ? STATUS_ERROR
                                       : STATUS_DONE;
}

int command_compare(const struct options *options, GError **error) {
    if (g_strv_length(options->operands) != SIDES)
        return wrong_usage(options, error);
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(struct pair));
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(source_free);
    g_autoptr(GPtrArray) went = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) came = g_ptr_array_new_with_free_func(g_free);
    struct contest contest = {
        options,
        {{"OLD"}, {"NEW"}},
        {{options->operands[OLD], options->operands[NEW]}, .findings = {went, came}},
        .pairs = pairs,
        .sources = sources};
    int status = hold(&contest, error);
    for (struct contestant *side = contest.sides; side < contest.sides + SIDES; side++) {
        g_strfreev(side->words);
        g_free(side->digest);
        model_free(side->model);
        g_clear_pointer(&side->profiles.trace, fclose);
    }
    g_clear_pointer(&contest.result.changes, g_array_unref);
    g_clear_pointer(&contest.output, fclose);
    g_clear_pointer(&contest.errors, fclose);
    arena_clear(&contest.texts);
    return status;
}
