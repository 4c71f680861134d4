/* findings: finding > site. Words what the rules of viewer/findings found. */
#include <math.h>

#include "viewer/findings/rules.h"
#include "viewer/model/account.h"
#include "viewer/views/quotes.h"
#include "viewer/views/rows.h"
#include "viewer/views/time_facts.h"

/* A column of JSON and CSV, only in the rows that have it. Text says it in prose instead. */
#define SOMETIMES (COLUMN_TEXT | COLUMN_DETAIL | COLUMN_ATTRIBUTE)

static const struct column finding_columns[] = {
    {"what", COLUMN_NAME},
    {"cost", COLUMN_WEIGHT},
    {"gain", COLUMN_SUM | COLUMN_OPTIONAL},
    {"where", COLUMN_NAME},
    {"evidence", COLUMN_TEXT | COLUMN_WIDE},
    {"advice", COLUMN_TEXT | COLUMN_OPTIONAL | COLUMN_WIDE},
    {"source", COLUMN_TEXT | COLUMN_OPTIONAL | COLUMN_WIDE},
    {"kind", COLUMN_TEXT | COLUMN_DETAIL},
    {"library", COLUMN_TEXT | COLUMN_OPTIONAL},
    {"method", COLUMN_TEXT | COLUMN_DETAIL},
    {"unit", COLUMN_TEXT | COLUMN_DETAIL},
    {"line", COLUMN_LABEL | COLUMN_DETAIL},
    {"cause", COLUMN_TEXT | COLUMN_DETAIL},
    {"at_most", SOMETIMES},
    {"memory", SOMETIMES},
    {"own_line", SOMETIMES},
    {"count", COLUMN_SUMMARY},
};
enum {
    WHAT,
    COST,
    GAIN,
    WHERE,
    EVIDENCE,
    ADVICE,
    SOURCE,
    KIND,
    LIBRARY,
    METHOD,
    UNIT,
    LINE,
    CAUSE,
    AT_MOST,
    MEMORY,
    OWN_LINE,
    COUNT
};

static const struct column site_columns[] = {
    {"method", COLUMN_NAME},
    {"unit", COLUMN_NAME | COLUMN_DETAIL},
    {"line", COLUMN_PLACE | COLUMN_DETAIL},
    {"bcIndex", COLUMN_KEY | COLUMN_MOVES | COLUMN_DETAIL},
    {"bytecode", COLUMN_NAME | COLUMN_DETAIL},
    {"gain", COLUMN_COUNT | COLUMN_OPTIONAL},
    {"where", COLUMN_TEXT},
    {"seen", COLUMN_SUM | COLUMN_DETAIL},
};
enum { AT_METHOD, AT_UNIT, AT_LINE, AT_INDEX, AT_BYTECODE, AT_GAIN, AT_WHERE, AT_SEEN };

/* Below this percentage of the run, slow paths are not the main story. */
static const double little = 10;

struct writer {
    struct table *table;
    const struct model *model;
    struct quoter quoter;
};

static struct value where_of(struct writer *writer, const struct site *site,
                             const struct method *method) {
    GString *where = g_string_new(NULL);
    if (site)
        site_describe(where, writer->model, site);
    else
        method_describe(where, writer->model, method);
    return value_text(arena_take(&writer->table->arena, where));
}

static struct value line_of(struct writer *writer, const struct site *site) {
    GString *line = g_string_new(NULL);
    line_describe(line, writer->model, site);
    return value_text(arena_take(&writer->table->arena, line));
}

static void set_position(struct writer *writer, struct row *row, const struct finding *finding) {
    const struct site *site = finding->site;
    const struct method *method = finding->method;
    row->values[WHERE] = !site && !method ? value_text(finding->where)
                         : site && finding->kind != TRACE_CAUSE_JIT
                             ? line_of(writer, site)
                             : where_of(writer, site, method);
    if (site || method)
        row_link(row, site ? SUBJECT_SITE : SUBJECT_METHOD, site ? (const void *)site : method);
    else
        row_link(row, finding->subject_kind, finding->subject);
    if (!method)
        return;
    uint32_t line = site ? site->line : method->line;
    row->values[METHOD] = value_text(method->name);
    row->values[UNIT] = value_text(method->unit);
    row->values[LINE] = value_line(line);
    if (finding->advice && line > 0)
        row->values[SOURCE] = quote_site(
            &writer->quoter,
            site ? site : &(struct site){.method = (struct method *)method, .line = line});
}

static struct value gain_of(const struct model *model, double weight, double nanoseconds) {
    return weight > 0        ? value_of_weight(model, CPU_LENS, count_of_real(weight))
           : nanoseconds > 0 ? value_time(count_of_real(nanoseconds))
                             : NO_VALUE;
}

static void add_site(struct writer *writer, struct row *parent, const struct finding *finding,
                     const struct finding_site *at) {
    const struct site *site = at->site;
    struct row *row = table_add(writer->table, parent);
    double counted = finding->weight > 0 ? 0
                                         : finding->nanoseconds * (double)at->count /
                                               (double)MAX(finding->count, 1);
    row->values[AT_METHOD] = value_text(method_name(site->method));
    row->values[AT_UNIT] = value_text(site->method ? site->method->unit : NULL);
    row->values[AT_LINE] = value_line(site->line);
    row->values[AT_INDEX] = value_bc_index(site);
    row->values[AT_BYTECODE] = value_unless_empty(site->bytecode);
    row->values[AT_GAIN] = gain_of(writer->model, at->weight, counted);
    row->values[AT_WHERE] = where_of(writer, site, NULL);
    row->values[AT_SEEN] = at->count > 0 ? value_count(at->count) : NO_VALUE;
    row_link(row, SUBJECT_SITE, site);
}

static void add_row(struct writer *writer, const struct finding *finding) {
    struct table *table = writer->table;
    struct row *row = table_add(table, table->root);
    row->values[WHAT] = value_text(finding->what);
    row->values[COST] = isnan(finding->cost) ? NO_VALUE : value_percent(finding->cost);
    row->values[KIND] = value_text(finding_kind_name(finding->kind));
    row->values[GAIN] = gain_of(writer->model, finding->weight, finding->nanoseconds);
    row->values[AT_MOST] = finding->is_at_most ? value_boolean(true) : NO_VALUE;
    row->values[MEMORY] = finding->bytes > 0 ? value_of(VALUE_BYTES, finding->bytes) : NO_VALUE;
    if (finding->own_line) {
        row->values[OWN_LINE] = line_of(writer, finding->own_line);
        g_string_append_printf(finding->evidence, "%s Your line %s leads to it.",
                               finding->advice ? "" : ".", row->values[OWN_LINE].text);
    }
    row->values[EVIDENCE] =
        value_text(arena_copy(&table->arena, finding->evidence->str, finding->evidence->len));
    row->values[ADVICE] = value_text(finding->advice);
    row->values[LIBRARY] = value_boolean(finding->is_in_library);
    row->values[CAUSE] = value_text(finding->cause ? finding->cause->name : NULL);
    set_position(writer, row, finding);
    for (guint i = 0; i < finding->sites->len; i++)
        add_site(writer, row, finding, &g_array_index(finding->sites, struct finding_site, i));
    row_add(table->root, COUNT, value_count(finding->standing != STANDING_OF_THE_MACHINE));
}

static struct words words_for_percent(double percent) {
    struct words words;
    value_words(value_percent(percent), 0, &words);
    return words;
}

/* Leads with where the time is, if the findings come to little. In a trace with no causes, all time
 * on slow paths is taken to be curable. */
static void say_if_little(struct table *table, const struct model *model, bool has_times) {
    double curable = 0;
    FOR_EACH_CHILD (row, table->root)
        curable += row->values[MEMORY].type != VALUE_NULL ? little
                   : has_times                            ? (double)value_number(row->values[COST])
                                                          : 0;
    double slow =
        MAX(curable, 100 * (double)slow_path_weight(model) / (double)MAX(whole_weight(model), 1));
    bool has_samples = whole_weight(model) > 0;
    if ((model->contents & HAS_CAUSES ? curable : slow) >= little || !(has_samples || has_times))
        return;
    GString *lead = g_string_new(NULL);
    if (!has_samples)
        g_string_printf(lead, "These cures are worth little: about %s of this run. " HOW_TO_SAMPLE,
                        words_for_percent(curable).text);
    else if (slow >= little)
        g_string_printf(lead,
                        "Slow paths hold about %s of this run, but little of it has a cure: %s.",
                        words_for_percent(slow).text, words_for_percent(curable).text);
    else if (slow > 0)
        g_string_printf(lead, "Slow paths hold little of this run: about %s.",
                        words_for_percent(slow).text);
    else
        g_string_assign(lead, "No time was found on slow paths.");
    describe_where_time_is(lead, model);
    table->lead = arena_take(&table->arena, lead);
}

/* A finding about memory or growth is always shown. A symptom has no share of the run's time, and
 * is shown only if no other finding has one. */
static bool is_worth_a_first_look(const struct finding *finding, bool has_times) {
    return finding->bytes > 0 || finding->standing == STANDING_UNBOUNDED ||
           (isnan(finding->cost) ? !has_times : finding->cost >= FIRST_SCREEN_PERCENT);
}

static void say_how_sure(struct table *table, const struct model *model) {
    FOR_EACH_CHILD (row, table->root) {
        if (row->values[AT_MOST].type != VALUE_NULL && row->values[COST].type != VALUE_NULL)
            table_note(table, "\"At most\" is the time at stake; the gain may be less.");
        else if (row->values[COST].type != VALUE_NULL)
            table_note(table,
                       model->contents & (HAS_SAMPLES | HAS_WAITS)
                           ? "Gains are estimates, from the sampled time that each cause slows."
                           : "Gains are estimates, from counts and the usual cost of each cause.");
    }
    struct account account = account_of(model);
    if (account_is_thin(&account) && model->contents & HAS_SAMPLES)
        table_note(table, "With so little of the time sampled, a gain may also be greater.");
}

/* What must be known before any finding is read. The machine's finding, which is ranked last, is
 * told here in place of a row. */
static const char *lead_of_first_screen(struct table *table, const struct model *model,
                                        const struct finding *machine) {
    GString *lead = g_string_new(NULL);
    struct account account = account_of(model);
    const char *sentences[] = {
        machine && account_lacks_cores(&account) ? NULL : describe_waiting(&table->arena, model),
        describe_coverage(&table->arena, model), machine ? machine->evidence->str : NULL,
        machine ? machine->advice : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(sentences); i++)
        append_sentence(lead, sentences[i] ? sentences[i] : "");
    const char *text = arena_take(&table->arena, lead);
    return *text ? text : NULL;
}

static void say_what_is_left_out(struct table *table, guint count) {
    if (count > 0 && !table->root->first_child)
        table_note(table, view_named("findings")->when_empty);
    if (count > 0)
        table_note(table,
                   arena_printf(&table->arena, "%u finding%s under %d%% of the run %s left out.",
                                count, count == 1 ? "" : "s", FIRST_SCREEN_PERCENT,
                                count == 1 ? "is" : "are"));
}

struct table *view_findings(const struct model *model, const struct view_options *options) {
    struct table *table =
        table_new((struct level[]){LEVEL(finding_columns), LEVEL(site_columns)}, 2);
    struct writer writer = {table, model, quoter_for(table, options)};
    g_autoptr(GPtrArray) findings = find_all(model, &table->arena, &writer.quoter.listings);
    bool has_times = findings_have_times(findings);
    table->layout = LAYOUT_PARAGRAPHS;
    table->root->values[COUNT] = value_count(0);
    guint left_out = 0;
    const struct finding *machine = NULL;
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (options->is_first_screen && finding->standing == STANDING_OF_THE_MACHINE)
            machine = finding;
        else if (!options->is_first_screen || is_worth_a_first_look(finding, has_times))
            add_row(&writer, finding);
        else
            left_out++;
    }
    if (has_times)
        say_how_sure(table, model);
    say_what_is_left_out(table, left_out);
    table->lead = options->is_first_screen ? lead_of_first_screen(table, model, machine)
                                           : describe_coverage(&table->arena, model);
    struct account account = account_of(model);
    if (!table->lead && !options->is_first_screen && !account_mostly_waits(&account))
        say_if_little(table, model, has_times);
    quoter_clear(&writer.quoter);
    return table_finish(table);
}
