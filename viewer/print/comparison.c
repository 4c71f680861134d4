#include "viewer/print/comparison.h"

#include <math.h>

#include "viewer/base/text.h"
#include "viewer/print/json_text.h"
#include "viewer/print/markdown.h"
#include "viewer/table/sort.h"
#include "viewer/views/rows.h"

static const char *const side_names[SIDES] = {"OLD", "NEW"};

static char *verdict_of(const struct judgement *judgement) {
    struct estimate wall = judgement->wall;
    switch (judgement->outcome) {
    case OUTCOME_FASTER:
        return g_strdup_printf(
            "NEW is faster: it takes %.1f%% less time, so it is %.2f times as fast.", -wall.change,
            wall.old / wall.new);
    case OUTCOME_SLOWER:
        return g_strdup_printf(
            "NEW is slower: it takes %.1f%% more time, and the tolerance is %g%%.", wall.change,
            judgement->tolerance);
    case OUTCOME_SAME:
        return g_strdup_printf("NEW and OLD take the same time, within the tolerance of %g%%.",
                               judgement->tolerance);
    default:
        return g_strdup_printf(
            "The verdict is unsure: %s. More --runs, a quieter machine or a wider --tolerance "
            "would settle it.",
            isinf(wall.high)
                ? "there are too few runs"
                : "the runs vary too much to say if the change is within the tolerance");
    }
}

static char *figure_of(const char *name, struct estimate estimate,
                       struct words (*words)(uint64_t)) {
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%s: from %s to %s, %+.1f%%", name,
                    words(count_of_real(estimate.old)).text,
                    words(count_of_real(estimate.new)).text, estimate.change);
    if (isfinite(estimate.high))
        g_string_append_printf(out, " (95%% interval: %+.1f%% to %+.1f%%)", estimate.low,
                               estimate.high);
    return g_string_free(g_string_append_c(out, '.'), FALSE);
}

static const char *output_of(const struct comparison *comparison) {
    return comparison->has_same_output ? "Both printed the same output."
           : comparison->has_varying_output
               ? "The output differs, but it also differs between runs of one command."
               : "The output differs: check that NEW still does the same job.";
}

char **comparison_sentences(const struct comparison *comparison) {
    const struct judgement *judgement = &comparison->judgement;
    GPtrArray *sentences = g_ptr_array_new();
    g_ptr_array_add(sentences, verdict_of(judgement));
    if (judgement->pairs > 0) {
        g_ptr_array_add(sentences, figure_of("Wall time", judgement->wall, words_for_time));
        g_ptr_array_add(sentences, figure_of("CPU time", judgement->cpu, words_for_time));
        g_ptr_array_add(sentences, figure_of("Peak memory", judgement->peak, words_for_bytes));
        g_ptr_array_add(sentences, g_strdup(output_of(comparison)));
    }
    g_ptr_array_add(sentences,
                    g_strdup_printf("This is from %zu pair%s of plain runs%s.%s", judgement->pairs,
                                    judgement->pairs == 1 ? "" : "s",
                                    comparison->is_interrupted ? ", up to the interruption" : "",
                                    judgement->discounts_queue
                                        ? " Other programs kept the cores busy, so wall time "
                                          "leaves out the wait for a core."
                                        : ""));
    for (enum side side = OLD; side < SIDES; side++)
        for (guint i = 0; i < comparison->findings[side]->len; i++)
            g_ptr_array_add(sentences,
                            g_strdup_printf("A finding %s: %s.", side == OLD ? "went" : "came",
                                            (const char *)comparison->findings[side]->pdata[i]));
    if (comparison->obstacle)
        g_ptr_array_add(sentences, g_strdup(comparison->obstacle));
    g_ptr_array_add(sentences, NULL);
    return (char **)g_ptr_array_free(sentences, FALSE);
}

static const struct column columns[] = {
    {"name", COLUMN_NAME},
    {"unit", COLUMN_NAME | COLUMN_DETAIL},
    {"line", COLUMN_PLACE | COLUMN_DETAIL},
    {"change", 0},
    {"old", 0},
    {"new", 0},
    {"where", COLUMN_TEXT},
    {"library", COLUMN_TEXT | COLUMN_OPTIONAL},
    {"mostly_in", COLUMN_TEXT | COLUMN_OPTIONAL | COLUMN_WIDE},
};
enum { CHANGE = FRAME_COLUMN_COUNT, OLD_TIME, NEW_TIME, WHERE, LIBRARY, MOSTLY_IN };

static void add_change(struct table *table, const struct change *change) {
    struct row *row = table_add(table, table->root);
    g_autofree char *file = g_path_get_basename(change->method->unit);
    row_set_frame(row, change->method);
    row->values[CHANGE] = value_signed(VALUE_TIME, llround(change_amount(change)));
    row->values[OLD_TIME] = value_time(count_of_real(change->weights[OLD]));
    row->values[NEW_TIME] = value_time(count_of_real(change->weights[NEW]));
    row->values[WHERE] =
        value_text(change->line ? arena_printf(&table->arena, "%s:%u", file, change->line)
                                : arena_printf(&table->arena, "%s", file));
    row->values[LIBRARY] = value_boolean(!change->is_own);
    row->values[MOSTLY_IN] = value_text(change->callee ? change->callee->name : NULL);
}

struct table *comparison_table(const struct comparison *comparison, bool is_for_people) {
    struct table *table = table_new(&LEVEL(columns), 1);
    for (int is_first = true; comparison->changes && is_first >= false; is_first--) {
        for (guint i = 0; i < comparison->changes->len; i++) {
            const struct change *change = &g_array_index(comparison->changes, struct change, i);
            if ((change->is_own || !is_for_people) == is_first)
                add_change(table, change);
        }
    }
    table_note(table, "These times are for one run, from samples of profiled runs. Your own "
                      "methods include the libraries that they call.");
    return table_finish(table);
}

static void append_number(GString *out, const char *key, double number, int decimals) {
    g_string_append_printf(out, isfinite(number) ? ", \"%s\": %.*f" : ", \"%s\": null", key,
                           decimals, number);
}

static void append_estimate(GString *out, struct estimate estimate, size_t pairs) {
    append_number(out, "change", pairs > 0 ? estimate.change : NAN, 3);
    append_number(out, "low", estimate.low, 3);
    append_number(out, "high", estimate.high, 3);
    append_number(out, "old", pairs > 0 ? estimate.old : NAN, 0);
    append_number(out, "new", pairs > 0 ? estimate.new : NAN, 0);
}

static void print_as_json(FILE *out, const struct comparison *comparison,
                          const struct table *changes) {
    const struct judgement *judgement = &comparison->judgement;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "{\"comparison\": {\"verdict\": \"%s\"",
                    outcome_name(judgement->outcome));
    append_estimate(line, judgement->wall, judgement->pairs);
    g_string_append_printf(line, ",\n  \"runs\": %zu, \"same_output\": %s, \"discounts_queue\": %s",
                           judgement->pairs,
                           judgement->pairs == 0         ? "null"
                           : comparison->has_same_output ? "true"
                                                         : "false",
                           judgement->discounts_queue ? "true" : "false");
    append_estimate(g_string_append(line, ",\n  \"cpu_time\": {\"unit\": \"ns\""), judgement->cpu,
                    judgement->pairs);
    append_estimate(g_string_append(line, "},\n  \"peak_memory\": {\"unit\": \"bytes\""),
                    judgement->peak, judgement->pairs);
    g_string_append_c(line, '}');
    for (enum side side = OLD; side < SIDES; side++) {
        g_string_append_printf(line, ",\n  \"findings_that_%s\": [", side == OLD ? "went" : "came");
        for (guint i = 0; i < comparison->findings[side]->len; i++)
            json_append_text(g_string_append(line, i > 0 ? ", " : ""),
                             comparison->findings[side]->pdata[i]);
        g_string_append_c(line, ']');
    }
    json_print_rows(out, line, changes, changes->root);
    print_line(out, g_string_append(line, "}}"));
}

static void print_sentence(FILE *out, printer *print, const char *before, const char *sentence,
                           const char *after) {
    enum { WIDEST = 600 };
    g_autoptr(GString) line = g_string_new(before);
    if (print == print_markdown)
        markdown_append(line, sentence);
    else
        text_append_fitted(line, sentence, WIDEST, TEXT_UTF8);
    print_line(out, g_string_append(line, after));
}

static void print_sentences(FILE *out, const struct comparison *comparison, printer *print) {
    const char *bullet = print == print_markdown ? "- " : "  ";
    g_auto(GStrv) sentences = comparison_sentences(comparison);
    print_sentence(out, print, print == print_markdown ? "### " : "", sentences[0], "\n");
    for (enum side side = OLD; side < SIDES; side++) {
        g_autofree char *text =
            g_strconcat(side_names[side], ": ", comparison->commands[side], NULL);
        print_sentence(out, print, bullet, text, "");
    }
    for (char **sentence = sentences + 1; *sentence; sentence++)
        print_sentence(out, print, bullet, *sentence, "");
}

void comparison_print(FILE *out, const struct comparison *comparison, printer *print) {
    struct table *changes = comparison_table(comparison, print != print_json && print != print_csv);
    struct printout printout = {.views = &(struct printed){"what changed", changes}, .size = 1};
    if (print == print_json) {
        print_as_json(out, comparison, changes);
    } else if (print == print_csv) {
        print(out, &printout);
    } else {
        print_sentences(out, comparison, print);
        if (changes->root->first_child) {
            fputc('\n', out);
            print(out, &printout);
        }
    }
    table_free(changes);
}
