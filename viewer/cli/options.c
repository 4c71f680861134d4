#include "viewer/cli/options.h"

#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/table/check.h"
#include "viewer/vms/vms.h"

enum { DEFAULT_TOLERANCE = 5 };

static struct options options;

/* Options as they were typed, before they are checked. */
static struct {
    char **views, **checks, **check_files, **mmu_windows, **source_roots;
    char *format, *sort, *min_count, *depth, *min_duration, *attach, *duration, *tolerance, *every;
    gboolean record, gate, compact, validate, version;
} typed;

/* Every text is taken as a file name is: as bytes, whatever the locale. */
#define TEXT(name, letter, target, value, help)                                                    \
    { name, letter, 0, G_OPTION_ARG_FILENAME, target, help, value }
#define TEXTS(name, letter, target, value, help)                                                   \
    { name, letter, 0, G_OPTION_ARG_FILENAME_ARRAY, target, help, value }
#define FLAG(name, letter, target, help)                                                           \
    { name, letter, 0, G_OPTION_ARG_NONE, target, help, NULL }

/* clang-format off */
static const GOptionEntry entries[] = {
    TEXTS("print", 'p', &typed.views, "VIEW,...", "Print these views"),
    TEXT("format", 0, &typed.format, "FORMAT", "text (the default), json, csv or markdown"),
    TEXT("sort", 0, &typed.sort, "COLUMN", "Order by a column; add :asc or :desc to choose"),
    TEXT("filter", 0, &options.report.filter, "PATTERN", "Keep rows that contain a text or match a glob"),
    TEXT("min-count", 0, &typed.min_count, "N", "Hide sites below this count"),
    TEXT("depth", 0, &typed.depth, "N", "Show only the first N levels of rows"),
    TEXT("from", 0, &options.selection.from, "WHEN", "Start at a time, such as 2.5s, or at a mark"),
    TEXT("to", 0, &options.selection.to, "WHEN", "Stop at a time or at a mark"),
    TEXT("reason", 0, &options.report.view.reason, "PATTERN", "exits: keep one reason"),
    TEXT("tuple", 0, &options.report.view.tuple, "PATTERN", "types: keep frames with these argument types"),
    TEXT("min-duration", 0, &typed.min_duration, "TIME", "gc, spans: keep only those this long"),
    TEXTS("mmu-window", 0, &typed.mmu_windows, "TIME", "gc, gc-pauses: add MMU for this window"),
    TEXTS("baseline", 0, &options.baselines, "TRACE", "Compare with an earlier run"),
    TEXTS("strip-prefix", 0, &options.units.strip_prefixes, "PATH", "Take this off the start of every unit"),
    TEXTS("only", 0, &options.units.only, "PATTERN", "Show only the units (files) that match"),
    TEXTS("hide", 0, &options.units.hide, "PATTERN", "Hide these units; their time goes to their callers"),
    TEXTS("check", 0, &typed.checks, "CHECK", "Test 'VIEW[ROW].COLUMN OP VALUE'"),
    TEXTS("check-file", 0, &typed.check_files, "FILE", "Test each line of a file"),
    FLAG("gate", 0, &typed.gate, "Fail if the run is slower than each --baseline"),
    TEXT("tolerance", 0, &typed.tolerance, "PERCENT", "How much slower --gate lets it be; 5 by default"),
    FLAG("allow-incomplete", 0, &options.allow_incomplete, "Let checks pass on an incomplete trace"),
    FLAG("follow", 'f', &options.follow, "Track a trace that is still being written"),
    TEXTS("source-root", 0, &typed.source_roots, "FOLDER", "Look for source files here"),
    FLAG("record", 0, &typed.record, "Run the command after -- and count exactly"),
    FLAG("profile", 0, &options.profile, "Run the command after -- and sample its time"),
    TEXT("attach", 0, &typed.attach, "PID", "Profile a process that is running"),
    TEXT("duration", 0, &typed.duration, "TIME", "Stop --attach after this long, not at Ctrl-C"),
    TEXT("vm", 0, &options.vm, "VM", "The VM that the command starts"),
    TEXT("import", 0, &options.import, "LOGTYPE", "Turn a VM's own logs into a trace"),
    TEXT("report", 0, &options.page, "FILE", "Write one web page, to share"),
    TEXT("export", 0, &options.export, "FORMAT", "Write chrome (for Perfetto), folded stacks or pprof"),
    TEXT("stacks", 0, &options.stacks, "WHAT", "Fold time, exits or phases: the first that there is"),
    FLAG("compact", 0, &typed.compact, "Rewrite a trace with fewer flushes"),
    TEXT("every", 0, &typed.every, "TIME", "One flush of --compact in this time; 10s by default"),
    FLAG("validate", 0, &typed.validate, "Say which rule of the format a trace breaks"),
    TEXT("output", 'o', &options.output, "FILE", "Where to write; - is standard output"),
    FLAG("version", 0, &typed.version, "Print the version"),
    {0},
};
/* clang-format on */

static GOptionContext *new_context(void) {
    GOptionContext *context = g_option_context_new("[TRACE...]");
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_summary(
        context, "Shows which bytecode left the fast path, why, and when.\n\n"
                 "  jitview [TRACE...]                          open the dashboard\n"
                 "  jitview --print top10 [TRACE...]            print tables\n"
                 "  jitview --check 'opcodes.typerate >= 95'    test a figure\n"
                 "  jitview --gate --baseline OLD NEW           fail if NEW is slower\n"
                 "  jitview --record [-o TRACE] -- COMMAND...   record a program\n"
                 "  jitview --profile [-o TRACE] -- COMMAND...  find where its time goes\n"
                 "  jitview --attach PID [--duration TIME]      profile a running process\n"
                 "  jitview --import LOGTYPE LOG... -o TRACE    turn a VM's log into a trace\n"
                 "  jitview --report FILE.html [TRACE...]       write a web page\n"
                 "  jitview --export FORMAT [TRACE...] -o FILE  write for another tool\n\n"
                 "Several traces are merged, and - is standard input. With none, it opens\n"
                 "$JITSTAT_TRACE, or else trace.mp.");
    g_autoptr(GString) views = g_string_new("Views:\n");
    g_string_append_printf(views, "  %-18s%s\n", "topN",
                           "the first N rows of methods, such as top10");
    for (const struct view *view = all_views; view->name; view++)
        g_string_append_printf(views, "  %-18s%s\n", view->name, view->summary);
    g_autofree char *vms = vm_names();
    g_autofree char *importers = importer_names();
    g_string_append_printf(views, "\nVMs: %s\nLog types: %s\n", vms, importers);
    g_string_append(
        views, "\nExit status: 0 done, 1 a check or the gate failed, 2 wrong usage, unreadable "
               "input or a failed write.");
    g_option_context_set_description(context, views->str);
    return context;
}

static bool add_request(const char *name, GError **error) {
    struct request request;
    for (guint i = 0; i < options.requests->len; i++)
        if (strcmp(g_array_index(options.requests, struct request, i).name, name) == 0)
            return true;
    if (!request_parse(g_intern_string(name), &request, error))
        return false;
    g_array_append_val(options.requests, request);
    return true;
}

static bool take_views(GError **error) {
    options.requests = g_array_new(FALSE, FALSE, sizeof(struct request));
    for (char **list = typed.views; list && *list; list++) {
        g_auto(GStrv) names = g_strsplit(*list, ",", 0);
        if (!*names)
            return add_request("", error);
        for (char **name = names; *name; name++)
            if (!add_request(g_strstrip(*name), error))
                return false;
    }
    return true;
}

static bool add_check(const char *text, GError **error) {

    struct check *check = check_parse(text, error);
    if (check)
        g_ptr_array_add(options.checks, check);
    return check;
}

static bool take_checks(GError **error) {
    options.checks = g_ptr_array_new_with_free_func(check_free);
    for (char **text = typed.checks; text && *text; text++)
        if (!add_check(*text, error))
            return false;
    for (char **path = typed.check_files; path && *path; path++)
        if (!checks_read(*path, options.checks, error))
            return false;
    for (guint i = 0; i < options.checks->len; i++) {
        const struct check *check = options.checks->pdata[i];
        if (!request_parse(check->view, &(struct request){0}, error)) {
            g_prefix_error(error, "check '%s': ", check->text);
            return false;
        }
    }
    return true;
}

static bool take_format(GError **error) {
    static const struct {
        const char *name;
        printer *print;
    } formats[] = {{"text", print_text},
                   {"json", print_json},
                   {"csv", print_csv},
                   {"markdown", print_markdown}};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strcasecmp(typed.format ? typed.format : "text", formats[i].name) == 0)
            options.print = formats[i].print;
    options.report.view.is_for_people =
        options.print == print_text || options.print == print_markdown;
    options.report.view.source_roots = typed.source_roots;
    if (options.report.view.is_for_people)
        options.report.hiding = HIDE_BY_DEFAULT;
    return options.print ||
           FAIL(error, "--format %s: the formats are text, json, csv and markdown", typed.format);
}

static bool take_sort(GError **error) {
    char *colon = typed.sort ? strrchr(typed.sort, ':') : NULL;
    options.report.sort = typed.sort;
    if (!colon)
        return true;
    bool rises = g_ascii_strcasecmp(colon, ":asc") == 0;
    if (!rises && g_ascii_strcasecmp(colon, ":desc") != 0)
        return FAIL(error, "--sort %s: only :asc or :desc may follow the column", typed.sort);
    options.report.direction = rises ? DIRECTION_RISING : DIRECTION_FALLING;
    *colon = '\0';
    return true;
}

static bool take_numbers(GError **error) {
    guint64 number = 0;
    if (typed.min_count) {
        if (!g_ascii_string_to_unsigned(typed.min_count, 10, 0, G_MAXUINT64, &number, NULL))
            return FAIL(error, "--min-count %s: not a whole number", typed.min_count);
        options.report.hiding = HIDE_BELOW_MIN_COUNT;
        options.report.min_count = number;
    }
    if (typed.depth && !g_ascii_string_to_unsigned(typed.depth, 10, 1, G_MAXINT, &number, NULL))
        return FAIL(error, "--depth %s: not a whole number from 1", typed.depth);
    options.report.depth = typed.depth ? (uint32_t)number : 0;
    if (typed.min_duration && !time_parse(typed.min_duration, &options.report.view.min_duration))
        return FAIL(error, "--min-duration %s: not a time such as 5ms", typed.min_duration);
    GArray *widths = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    options.report.view.mmu_windows = widths;
    for (char **text = typed.mmu_windows; text && *text; text++) {
        uint64_t width = 0;
        if (!time_parse(*text, &width) || width == 0)
            return FAIL(error, "--mmu-window %s: not a time such as 10ms", *text);
        if (g_array_append_val(widths, width)->len > MOST_MMU_WINDOWS)
            return FAIL(error, "--mmu-window: give at most %d", MOST_MMU_WINDOWS);
    }
    return true;
}

static bool take_attachment(GError **error) {
    guint64 pid = 0;
    if (typed.attach && !g_ascii_string_to_unsigned(typed.attach, 10, 1, G_MAXINT, &pid, NULL))
        return FAIL(error, "--attach %s: not a process id", typed.attach);
    options.attach = (int)pid;
    if (typed.duration && !typed.attach)
        return FAIL(error, "--duration is for --attach");
    if (typed.duration && (!time_parse(typed.duration, &options.duration) || options.duration == 0))
        return FAIL(error, "--duration %s: not a time such as 30s", typed.duration);
    return true;
}

/* Options that only some commands take. */
enum option_group { FOR_TABLES = 1, FOR_COMPARING = 2, FOR_READING = 4, FOR_FORMATS = 8 };

static bool check_groups(unsigned taken, const char *command, GError **error) {
    const struct {
        unsigned group;
        bool is_given;
        const char *names;
    } groups[] = {
        {FOR_COMPARING, options.baselines, "--baseline is"},
        {FOR_FORMATS, typed.format, "--format is"},
        {FOR_TABLES,
         typed.sort || typed.min_count || typed.depth || typed.min_duration || typed.mmu_windows ||
             options.report.filter || options.report.view.reason || options.report.view.tuple,
         "the options that sort or narrow tables are"},
        {FOR_READING,
         options.selection.from || options.selection.to || options.units.strip_prefixes ||
             options.units.only || options.units.hide,
         "--from, --to, --only, --hide and --strip-prefix are"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        if (groups[i].is_given && !(taken & groups[i].group))
            return FAIL(error, "%s not for %s, but for the dashboard, --print and --check",
                        groups[i].names, command);
    return true;
}

static bool choose_command(GError **error) {
    const struct {
        bool is_given;
        const char *name;
        enum command command;
        unsigned groups;
    } commands[] = {
        {typed.views || options.checks->len > 0, "--print or --check", COMMAND_REPORT, ~0U},
        {typed.record, "--record", COMMAND_RECORD},
        {options.profile || options.attach, "--profile or --attach", COMMAND_RECORD},
        {options.import, "--import", COMMAND_IMPORT},
        {options.page, "--report", COMMAND_PAGE, FOR_COMPARING | FOR_READING | FOR_TABLES},
        {options.export, "--export", COMMAND_EXPORT, FOR_READING},
        {typed.gate, "--gate", COMMAND_GATE, FOR_COMPARING | FOR_READING | FOR_FORMATS},
        {typed.compact, "--compact", COMMAND_COMPACT},
        {typed.validate, "--validate", COMMAND_VALIDATE},
    };
    const char *chosen = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (!commands[i].is_given)
            continue;
        if (chosen)
            return FAIL(error, "give only one of %s and %s", chosen, commands[i].name);
        if (!check_groups(commands[i].groups, chosen = commands[i].name, error))
            return false;
        options.command = commands[i].command;
    }
    if (!chosen && (!isatty(STDOUT_FILENO) || typed.format || options.output)) {
        options.command = COMMAND_REPORT;
        add_request("top10", NULL);
    }
    options.command = typed.version ? COMMAND_VERSION : options.command;
    if (options.page && options.output)
        return FAIL(error, "--report names its own file, so -o is not for it");
    if (options.follow && options.command != COMMAND_DASHBOARD)
        return FAIL(error, "--follow is for the dashboard, which needs a terminal");
    if (options.vm && options.command != COMMAND_RECORD)
        return FAIL(error, "--vm is for --record, --profile and --attach");
    return !options.stacks || g_strcmp0(options.export, "folded") == 0 ||
           FAIL(error, "--stacks is for --export folded");
}

static bool take_compaction(GError **error) {
    if (typed.every && !typed.compact)
        return FAIL(error, "--every is for --compact");
    if (typed.compact && (!options.output || !*options.operands))
        return FAIL(error, "usage: jitview --compact [--every TIME] TRACE -o OUT");
    const char *every = typed.every ? typed.every : "10s";
    return (time_parse(every, &options.every) && options.every > 0) ||
           FAIL(error, "--every %s: not a time such as 60s", every);
}

static bool take_gate(GError **error) {
    long double percent = DEFAULT_TOLERANCE;
    enum quantity_unit unit = QUANTITY_PERCENT;
    if (typed.tolerance && !typed.gate)
        return FAIL(error, "--tolerance is for --gate");
    if (typed.tolerance && (!quantity_parse(typed.tolerance, &percent, &unit) || percent < 0 ||
                            (unit != QUANTITY_PLAIN && unit != QUANTITY_PERCENT)))
        return FAIL(error, "--tolerance %s: not a percentage such as 5%%", typed.tolerance);
    options.tolerance = (double)percent;
    if (typed.gate && !options.baselines)
        return FAIL(error, "usage: jitview --gate --baseline OLD [--baseline OLD...] NEW");
    return !typed.gate || options.report.view.is_for_people ||
           FAIL(error, "--gate writes text or markdown; for figures, use --print with --baseline");
}

const struct options *options_parse(int count, char **arguments, GError **error) {
    int own = 1;
    while (own < count && strcmp(arguments[own], "--") != 0)
        own++;
    int rest = own + 1;
    g_autofree char **before = g_memdup2(arguments, (size_t)(count + 1) * sizeof *arguments);
    g_autoptr(GOptionContext) context = new_context();
    if (!g_option_context_parse(context, &own, &before, error)) {
        char *message = g_strconcat((*error)->message, "; see jitview --help", NULL);
        g_free((*error)->message);
        (*error)->message = message;
        return NULL;
    }
    GPtrArray *operands = g_ptr_array_new();
    for (int i = 1; i < own; i++)
        g_ptr_array_add(operands, before[i]);
    for (int i = rest; i < count; i++)
        g_ptr_array_add(operands, arguments[i]);
    g_ptr_array_add(operands, NULL);
    options.operands = (char **)g_ptr_array_free(operands, FALSE);
    return take_views(error) && take_checks(error) && take_format(error) && take_sort(error) &&
                   take_numbers(error) && take_attachment(error) && choose_command(error) &&
                   take_gate(error) && take_compaction(error)
               ? &options
               : NULL;
}
