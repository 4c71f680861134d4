#include "viewer/cli/option_table.h"

#include "viewer/base/error.h"
#include "viewer/cli/commands.h"
#include "viewer/compare/gate.h"
#include "viewer/table/check.h"
#include "viewer/vms/vms.h"

struct options parsed_options = {
    .tolerance = 5, .every = 10 * UINT64_C(1000000000), .stacks = NOT_CHOSEN};

static bool refuse(const struct option_row *row, const char *text, const char *expected,
                   GError **error) {
    return FAIL(error, "--%s %s: not %s", row->name, text, expected);
}

/* A bool. */
static bool read_flag(const struct option_row *row, char *text, GError **error) {
    (void)text, (void)error;
    if (row->target)
        *(bool *)row->target = true;
    return true;
}

/* A char *. The last one given counts. */
static bool read_text(const struct option_row *row, char *text, GError **error) {
    (void)error;
    *(char **)row->target = text;
    return true;
}

/* A char **, which gathers all that are given. */
static bool read_texts(const struct option_row *row, char *text, GError **error) {
    (void)error;
    char ***list = row->target;
    guint count = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, count + 2);
    (*list)[count] = text;
    (*list)[count + 1] = NULL;
    return true;
}

/* An unsigned: the position of the value among the row's choices. */
static bool read_choice(const struct option_row *row, char *text, GError **error) {
    g_autofree char *list = row->choices ? g_strdup(row->choices) : row->list_choices();
    g_auto(GStrv) choices = g_strsplit(list, ", ", 0);
    for (unsigned i = 0; choices[i]; i++) {
        if (g_ascii_strcasecmp(text, choices[i]) == 0) {
            *(unsigned *)row->target = i;
            return true;
        }
    }
    return FAIL(error, "--%s %s: give one of %s", row->name, text, list);
}

/* An unsigned, with a bit for the position of each value that is given. */
static bool read_choices(const struct option_row *row, char *text, GError **error) {
    unsigned position = 0;
    struct option_row one = *row;
    one.target = &position;
    if (!read_choice(&one, text, error))
        return false;
    *(unsigned *)row->target |= 1U << position;
    return true;
}

/* A uint32_t. */
static bool read_positive(const struct option_row *row, char *text, GError **error) {
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &number, NULL))
        return refuse(row, text,
                      g_str_equal(row->value, "PID") ? "a process id" : "a whole number from 1",
                      error);
    *(uint32_t *)row->target = (uint32_t)number;
    return true;
}

/* A uint64_t of nanoseconds. */
static bool read_time(const struct option_row *row, char *text, GError **error) {
    return time_parse(text, row->target) || refuse(row, text, "a time such as 10ms or 30s", error);
}

static bool read_period(const struct option_row *row, char *text, GError **error) {
    return read_time(row, text, error) &&
           (*(uint64_t *)row->target > 0 || refuse(row, text, "a time above 0", error));
}

/* A double. */
static bool read_percent(const struct option_row *row, char *text, GError **error) {
    long double percent = 0;
    enum quantity_unit unit = QUANTITY_PERCENT;
    if (!quantity_parse(text, &percent, &unit) || percent < 0 ||
        (unit != QUANTITY_PLAIN && unit != QUANTITY_PERCENT))
        return refuse(row, text, "a percentage such as 5%", error);
    *(double *)row->target = (double)percent;
    return true;
}

static bool read_vm(const struct option_row *row, char *text, GError **error) {
    g_autofree char *names = vm_names();
    *(const struct vm **)row->target = vm_for(text);
    return vm_for(text) || FAIL(error, "--vm %s: the VMs are %s", text, names);
}

static bool add_request(GArray *requests, const char *name, GError **error) {
    struct request request;
    for (guint i = 0; i < requests->len; i++)
        if (strcmp(g_array_index(requests, struct request, i).name, name) == 0)
            return true;
    return request_parse(g_intern_string(name), &request, error) &&
           g_array_append_val(requests, request);
}

static bool read_views(const struct option_row *row, char *text, GError **error) {
    GArray *requests = *(GArray **)row->target;
    g_auto(GStrv) names = g_strsplit(text, ",", 0);
    for (char **name = names; *name; name++)
        if (!add_request(requests, g_strstrip(*name), error))
            return false;
    return *names || add_request(requests, "", error);
}

static char *view_names(void) {
    GString *names = g_string_new("top10");
    for (const struct view *view = all_views; view->name; view++)
        g_string_append_printf(names, ", %s", view->name);
    return g_string_free(names, FALSE);
}

static bool read_check(const struct option_row *row, char *text, GError **error) {
    struct check *check = check_parse(text, error);
    if (check)
        g_ptr_array_add(*(GPtrArray **)row->target, check);
    return check;
}

static bool read_check_file(const struct option_row *row, char *path, GError **error) {
    return checks_read(path, *(GPtrArray **)row->target, error);
}

static bool read_sort(const struct option_row *row, char *text, GError **error) {
    struct report_options *report = row->target;
    char *colon = strrchr(text, ':');
    report->sort = text;
    if (!colon)
        return true;
    bool rises = g_ascii_strcasecmp(colon, ":asc") == 0;
    if (!rises && g_ascii_strcasecmp(colon, ":desc") != 0)
        return FAIL(error, "--sort %s: only :asc or :desc may follow the column", text);
    report->direction = rises ? DIRECTION_RISING : DIRECTION_FALLING;
    *colon = '\0';
    return true;
}

static bool read_min_count(const struct option_row *row, char *text, GError **error) {
    struct report_options *report = row->target;
    report->hiding = HIDE_BELOW_MIN_COUNT;
    return g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &report->min_count, NULL) ||
           refuse(row, text, "a whole number", error);
}

static bool read_mmu_window(const struct option_row *row, char *text, GError **error) {
    GArray *widths = *(GArray **)row->target;
    uint64_t width = 0;
    if (!time_parse(text, &width) || width == 0)
        return refuse(row, text, "a time such as 10ms", error);
    return g_array_append_val(widths, width)->len <= MOST_MMU_WINDOWS ||
           FAIL(error, "--mmu-window: give at most %d", MOST_MMU_WINDOWS);
}

/* clang-format off */
const struct command commands[COMMANDS] = {
    [COMMAND_DASHBOARD] = {command_dashboard, "the dashboard", "[TRACE...]", "open the dashboard"},
    [COMMAND_PRINT] = {command_report, "--print or --check", "--print VIEW,... [TRACE...]", "print tables, or test them with --check"},
    [COMMAND_RECORD] = {command_record, "--record", "--record [-o TRACE] -- COMMAND...", "count exactly what a program does", true},
    [COMMAND_PROFILE] = {command_record, "--profile", "--profile [-o TRACE] -- COMMAND...", "find where its time goes", true},
    [COMMAND_ATTACH] = {command_record, "--attach", "--attach PID [--duration TIME] [-o TRACE]", "profile a running process", true},
    [COMMAND_SCALE] = {command_scale, "--scale", "--scale A,B,C [-o TRACE] -- COMMAND {}", "find work that grows too fast", true},
    [COMMAND_BRIEF] = {command_brief, "--brief", "--brief [TRACE]", "print again what --profile ended with"},
    [COMMAND_COMPARE] = {command_compare, "--compare", "--compare 'OLD COMMAND' 'NEW COMMAND'", "time two commands, and explain the change", true},
    [COMMAND_GATE] = {command_gate, "--gate", "--gate --baseline OLD... NEW", "fail if the trace NEW is slower"},
    [COMMAND_IMPORT] = {command_import, "--import", "--import LOGTYPE LOG... -o TRACE", "turn a VM's log into a trace"},
    [COMMAND_PAGE] = {command_page, "--report", "--report FILE.html [TRACE...]", "write a web page"},
    [COMMAND_EXPORT] = {command_export, "--export", "--export FORMAT [TRACE...] -o FILE", "write for another tool"},
    [COMMAND_COMPACT] = {command_compact, "--compact", "--compact [--every TIME] TRACE -o OUT", "make a long trace smaller"},
    [COMMAND_VALIDATE] = {command_validate, "--validate", "--validate TRACE...", "check a producer's trace"},
    [COMMAND_VERSION] = {command_version, "--version"},
    [COMMAND_COMPLETE] = {command_complete, "--complete"},
};

#define FOR(command) (1U << COMMAND_##command)
#define ALL (~0U)
#define TABLES (FOR(DASHBOARD) | FOR(PRINT) | FOR(PAGE))
#define READERS (TABLES | FOR(BRIEF) | FOR(EXPORT) | FOR(GATE))
#define RECORDERS (FOR(RECORD) | FOR(PROFILE) | FOR(ATTACH) | FOR(SCALE))
#define AT(field) &parsed_options.field

const struct option_row option_rows[] = {
    {"print", "VIEW,...", FOR(PRINT), read_views, AT(requests), "Print these views", COMMAND_PRINT, 'p', .list_choices = view_names},
    {"format", "FORMAT", FOR(PRINT) | FOR(GATE) | FOR(COMPARE), read_choice, AT(format), "How to print", .choices = "text, json, csv, markdown"},
    {"sort", "COLUMN", TABLES, read_sort, AT(report), "Order by a column; add :asc or :desc to choose"},
    {"filter", "PATTERN", TABLES, read_text, AT(report.filter), "Keep rows that contain a text or match a glob"},
    {"min-count", "N", TABLES, read_min_count, AT(report), "Hide sites below this count"},
    {"depth", "N", TABLES, read_positive, AT(report.depth), "Show only the first N levels of rows"},
    {"from", "WHEN", READERS, read_text, AT(selection.from), "Start at a time, such as 2.5s, or at a mark"},
    {"to", "WHEN", READERS, read_text, AT(selection.to), "Stop at a time or at a mark"},
    {"measure", "WHAT", TABLES | FOR(BRIEF) | FOR(EXPORT), read_choice, AT(report.view.lens.measure), "What samples weigh: cpu, wall, allocated or live", .list_choices = measure_names},
    {"phase", "PATTERN", READERS, read_text, AT(selection.phase), "Keep the samples taken in such a phase"},
    {"thread", "PATTERN", READERS, read_text, AT(selection.thread), "Keep the samples taken in such a thread"},
    {"fold-libraries", NULL, TABLES | FOR(BRIEF) | FOR(EXPORT), read_flag, AT(report.view.lens.folds_libraries), "Give the samples of libraries to their callers"},
    {"reason", "PATTERN", TABLES, read_text, AT(report.view.reason), "exits: keep one reason"},
    {"tuple", "PATTERN", TABLES, read_text, AT(report.view.tuple), "types: keep frames with these argument types"},
    {"min-duration", "TIME", TABLES, read_time, AT(report.view.min_duration), "gc, spans: keep only those this long"},
    {"mmu-window", "TIME", TABLES, read_mmu_window, AT(report.view.mmu_windows), "gc, gc-pauses: add MMU for this window"},
    {"baseline", "TRACE", TABLES | FOR(GATE), read_texts, AT(baselines), "Compare with an earlier run"},
    {"strip-prefix", "PATH", READERS | FOR(COMPARE), read_texts, AT(units.strip_prefixes), "Take this off the start of every unit"},
    {"only", "PATTERN", READERS | FOR(COMPARE), read_texts, AT(units.only), "Show only the units (files) that match"},
    {"hide", "PATTERN", READERS | FOR(COMPARE), read_texts, AT(units.hide), "Hide these units; their time goes to their callers"},
    {"check", "CHECK", FOR(PRINT), read_check, AT(checks), "Test 'VIEW[ROW].COLUMN OP VALUE'", COMMAND_PRINT},
    {"check-file", "FILE", FOR(PRINT), read_check_file, AT(checks), "Test each line of a file", COMMAND_PRINT},
    {"brief", NULL, FOR(BRIEF), read_flag, NULL, "Print the first findings and the main figures", COMMAND_BRIEF},
    {"gate", NULL, FOR(GATE), read_flag, NULL, "Fail if the run is slower than each --baseline", COMMAND_GATE},
    {"ignore", "FIGURE", FOR(GATE), read_choices, AT(ignored), "Let the gate pass whatever this figure is", .list_choices = gate_figure_names},
    {"compare", NULL, FOR(COMPARE), read_flag, NULL, "Run two commands in turns, and say which is faster", COMMAND_COMPARE},
    {"runs", "N", FOR(COMPARE), read_positive, AT(runs), "Stop --compare at N pairs of runs, not at 3 minutes"},
    {"tolerance", "PERCENT", FOR(GATE) | FOR(COMPARE), read_percent, AT(tolerance), "How much slower a run may be; 5 by default"},
    {"allow-incomplete", NULL, ALL, read_flag, AT(allow_incomplete), "Let checks pass on an incomplete trace"},
    {"follow", NULL, FOR(DASHBOARD), read_flag, AT(follow), "Track a trace that is still being written", .letter = 'f'},
    {"source-root", "FOLDER", ALL, read_texts, AT(report.view.source_roots), "Look for source files here"},
    {"record", NULL, FOR(RECORD), read_flag, NULL, "Run the command after -- and count exactly", COMMAND_RECORD},
    {"profile", NULL, FOR(PROFILE) | FOR(ATTACH) | FOR(SCALE), read_flag, AT(profile), "Run the command after -- and sample its time", COMMAND_PROFILE},
    {"allocations", NULL, FOR(PROFILE) | FOR(ATTACH) | FOR(SCALE), read_flag, AT(allocations), "Also sample who allocates, and what stays alive"},
    {"scale", "SIZE,...", FOR(SCALE), read_text, AT(scale), "Profile the command with each number or file for its {}", COMMAND_SCALE},
    {"attach", "PID", FOR(ATTACH), read_positive, AT(attach), "Profile a process that is running", COMMAND_ATTACH},
    {"duration", "TIME", FOR(ATTACH), read_period, AT(duration), "Stop --attach after this long, not at Ctrl-C"},
    {"vm", "VM", RECORDERS | FOR(COMPARE), read_vm, AT(vm), "The VM that the command starts", .list_choices = vm_names},
    {"import", "LOGTYPE", FOR(IMPORT), read_text, AT(import), "Turn a VM's own logs into a trace", COMMAND_IMPORT, .list_choices = importer_names},
    {"report", "FILE", FOR(PAGE) | FOR(COMPARE), read_text, AT(page), "Write one web page, to share", COMMAND_PAGE},
    {"export", "FORMAT", FOR(EXPORT), read_choice, AT(export), "Write for another tool", COMMAND_EXPORT, .choices = "chrome, folded, pprof"},
    {"stacks", "WHAT", FOR(EXPORT), read_choice, AT(stacks), "What to fold, or else the first there is", .choices = "time, exits, phases"},
    {"compact", NULL, FOR(COMPACT), read_flag, NULL, "Rewrite a trace with fewer flushes", COMMAND_COMPACT},
    {"every", "TIME", FOR(COMPACT), read_period, AT(every), "One flush of --compact in this time; 10s by default"},
    {"validate", NULL, FOR(VALIDATE), read_flag, NULL, "Say which rule of the format a trace breaks", COMMAND_VALIDATE},
    {"output", "FILE", ALL & ~FOR(PAGE) & ~FOR(DASHBOARD), read_text, AT(output), "Where to write; - is standard output", .letter = 'o'},
    {"version", NULL, ALL, read_flag, NULL, "Print the version", COMMAND_VERSION},
    {"complete", "WORD", ALL, read_text, AT(complete), NULL, COMMAND_COMPLETE},
    {0},
};
/* clang-format on */
