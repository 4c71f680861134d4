/* lines: the user's own lines, by the weight of all that ran under them. */
#include "viewer/model/account.h"
#include "viewer/model/sample_groups.h"
#include "viewer/table/filter.h"
#include "viewer/views/quotes.h"
#include "viewer/views/rows.h"

/* clang-format off */
#define COLUMNS(total_flags, direct_share_flags)                                                   \
    {"unit", COLUMN_NAME}, LINE_KEY_COLUMN,                                                        \
    {"total", COLUMN_COUNT | COLUMN_OPTIONAL | (total_flags)},                                     \
    {"total_share", COLUMN_DERIVED | (total_flags)},                                               \
    {"direct", COLUMN_SUM | COLUMN_OPTIONAL},                                                      \
    {"direct_share", COLUMN_DERIVED | (direct_share_flags)},                                       \
    {"method", COLUMN_NAME}, {"call", COLUMN_TEXT | COLUMN_OPTIONAL},                              \
    {"call_share", COLUMN_DERIVED | COLUMN_DETAIL}, {"text", COLUMN_TEXT | COLUMN_WIDE}
/* clang-format on */
static const struct column columns[] = {COLUMNS(0, COLUMN_DETAIL)};
static const struct column first_screen_columns[] = {COLUMNS(COLUMN_DETAIL, 0)};
enum { UNIT, LINE, TOTAL, TOTAL_SHARE, DIRECT, DIRECT_SHARE, METHOD, CALL, CALL_SHARE, TEXT };

/* A library call is named if it takes this much of a line's direct weight. */
enum { LEAST_CALL_PERCENT = 25 };

struct line {
    struct row *row;
    uint64_t heaviest;              /* of its samples; the row leads to that one's site */
    const struct cell *last_sample; /* a recursive stack counts once for a line */
};

static struct line *line_of(struct table *table, GHashTable *lines, const struct site *site) {
    struct row *row = table_group(table, table->root, site->method, site->line);
    struct line *line = g_hash_table_lookup(lines, row);
    if (!line) {
        line = g_new0(struct line, 1);
        line->row = row;
        g_hash_table_insert(lines, row, line);
    }
    return line;
}

static void add_sample(struct table *table, GHashTable *lines, struct sample_groups *calls,
                       const struct cell *sample) {
    struct value weight = value_count(sample->tally.value);
    const struct method *callee = NULL;
    bool is_direct = true;
    FOR_EACH_FRAME (frame, sample) {
        if (!site_is_own(frame.site)) {
            callee = frame.site->method;
            continue;
        }
        struct line *line = line_of(table, lines, frame.site);
        if (sample->tally.value > line->heaviest) {
            line->heaviest = sample->tally.value;
            row_link(line->row, SUBJECT_SITE, frame.site);
        }
        if (line->last_sample != sample)
            row_add(line->row, TOTAL, weight);
        line->last_sample = sample;
        if (is_direct)
            row_add(line->row, DIRECT, weight);
        if (is_direct && callee)
            groups_add(calls, frame.site, callee, sample);
        is_direct = false;
    }
}

static void name_calls(struct table *table, struct sample_groups *calls, uint64_t whole) {
    FOR_EACH_GROUP (call, calls) {
        struct row *row = table_group(table, table->root, call->site->method, call->site->line);
        if (row->values[CALL].type == VALUE_NULL &&
            100 * call->weight >= LEAST_CALL_PERCENT * (double)row->values[DIRECT].magnitude) {
            row->values[CALL] = value_text(((const struct method *)call->tag)->name);
            row->values[CALL_SHARE] = value_share(count_of_real(call->weight), whole);
        }
    }
}

/* A line that only calls more of the user's code, as `main()` does, tells them nothing. */
static void keep_for_first_screen(struct table *table) {
    FOR_EACH_CHILD (row, table->root)
        row->hidden = value_number(row->values[DIRECT_SHARE]) < FIRST_SCREEN_PERCENT;
    table_keep_first(table, FIRST_SCREEN_LINES);
}

struct lens first_screen_lens(const struct model *model, struct lens lens) {
    struct account account = account_of(model);
    if (lens.measure == MEASURE_CPU && !lens.is_chosen && account_mostly_waits(&account))
        lens.measure = MEASURE_WALL;
    lens.skips_idle = lens.measure == MEASURE_WALL;
    return lens;
}

struct table *view_lines(const struct model *model, const struct view_options *options) {
    struct table *table =
        table_new(options->is_first_screen
                      ? &LEVEL(first_screen_columns, .order = {"direct_share", "total_share"})
                      : &LEVEL(columns, .order = {"total_share", "direct_share"}),
                  1);
    struct lens lens =
        options->is_first_screen ? first_screen_lens(model, options->lens) : options->lens;
    lens.folds_libraries = false;
    g_autoptr(GHashTable) lines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_auto(sample_groups) calls = groups_new();
    FOR_EACH_SAMPLE (sample, model, lens)
        add_sample(table, lines, &calls, sample);
    uint64_t whole = lens_weight(model, lens);
    name_calls(table, &calls, whole);
    uint64_t own = 0;
    struct quoter quoter = quoter_for(table, options);
    FOR_EACH_CHILD (row, table->root) {
        const struct site *site = row->subject;
        own = saturating_add(own, row->values[DIRECT].magnitude);
        for (unsigned column = TOTAL; column <= DIRECT; column += 2) {
            row->values[column + 1] = value_share(row->values[column].magnitude, whole);
            row->values[column] = value_of_weight(model, lens, row->values[column].magnitude);
        }
        row->values[UNIT] = value_of_unit(site->method, options);
        row->values[LINE] = value_line(site->line);
        row->values[METHOD] = value_text(site->method->name);
        row->values[TEXT] = quote_site(&quoter, site);
        row->serial = site->method->index;
    }
    quoter_clear(&quoter);
    if (lens_has_data(model, lens)) {
        table->root->values[TOTAL] = table->root->values[DIRECT] =
            value_of_weight(model, lens, own);
        table->root->values[TOTAL_SHARE] = table->root->values[DIRECT_SHARE] =
            value_share(own, whole);
    }
    struct account account = account_of(model);
    if (options->is_first_screen && lens.measure == MEASURE_CPU && account.idle > account.sampled)
        table_note(table,
                   "This is CPU time. Idle waits, of threads with no work to do, are left out.");
    if (own > 0)
        table_note(table, options->is_first_screen
                              ? "direct counts a line itself and the libraries that it calls."
                              : "total is all that ran under a line; direct leaves out what is "
                                "under your other lines.");
    table_note_samples(table, model, lens);
    table_finish(table);
    if (options->is_first_screen)
        keep_for_first_screen(table);
    return table;
}
