#include "viewer/cli/command_line.h"

#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/cli/commands.h"
#include "viewer/cli/option_table.h"
#include "viewer/table/check.h"
#include "viewer/vms/vms.h"

/* What was typed for each row of option_rows. It is kept, as the options point into it. */
static struct typed {
    char **texts;
    gboolean is_set;
} * typed;

static bool is_given(const struct option_row *row) {
    return typed[row - option_rows].texts || typed[row - option_rows].is_set;
}

static void describe(GOptionContext *context) {
    g_autoptr(GString) text =
        g_string_new("Finds what makes a program slow, and what to change.\n\n");
    for (const struct command *command = commands; command < commands + COMMANDS; command++)
        if (command->summary)
            g_string_append_printf(text, "  jitview %-43s%s\n", command->usage, command->summary);
    g_string_append(text, "\nSeveral traces are merged, and - is standard input. With none, it "
                          "opens\n$JITSTAT_TRACE, or else trace.mp.");
    g_option_context_set_summary(context, text->str);
    g_string_printf(text, "Views:\n  %-18s%s\n", "topN",
                    "the first N rows of methods, such as top10");
    for (const struct view *view = all_views; view->name; view++)
        g_string_append_printf(text, "  %-18s%s\n", view->name, view->summary);
    g_autofree char *vms = vm_names();
    g_autofree char *importers = importer_names();
    g_string_append_printf(text,
                           "\nVMs: %s\nLog types: %s\n\nExit status: 0 done, 1 a check or the gate "
                           "failed, or NEW is slower,\n2 wrong usage, unreadable input, a failed "
                           "write, or an unsure comparison.",
                           vms, importers);
    g_option_context_set_description(context, text->str);
}

/* Fills `typed`, and leaves the other words. Texts are taken as bytes, whatever the locale. */
static bool split_words(int *count, char ***words, GError **error) {
    size_t rows = 0;
    while (option_rows[rows].name)
        rows++;
    typed = g_new0(struct typed, rows);
    GOptionEntry *entries = g_new0(GOptionEntry, rows + 1);
    g_autoptr(GPtrArray) helps = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < rows; i++) {
        const struct option_row *row = &option_rows[i];
        g_ptr_array_add(helps, g_strjoin(": ", row->help, row->choices, NULL));
        entries[i] = (GOptionEntry){row->name,
                                    row->letter,
                                    row->help ? 0 : G_OPTION_FLAG_HIDDEN,
                                    row->value ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
                                    row->value ? (void *)&typed[i].texts : &typed[i].is_set,
                                    helps->pdata[i],
                                    row->value};
    }
    g_autoptr(GOptionContext) context = g_option_context_new("[TRACE...]");
    g_option_context_add_main_entries(context, entries, NULL);
    g_free(entries);
    describe(context);
    g_autoptr(GError) cause = NULL;
    return g_option_context_parse(context, count, words, &cause) ||
           FAIL(error, "%s; see jitview --help", cause->message);
}

static bool read_values(GError **error) {
    for (const struct option_row *row = option_rows; row->name; row++) {
        const struct typed *given = &typed[row - option_rows];
        if (given->is_set && !row->read(row, NULL, error))
            return false;
        for (char **text = given->texts; text && *text; text++)
            if (!row->read(row, *text, error))
                return false;
    }
    for (guint i = 0; i < parsed_options.checks->len; i++) {
        const struct check *check = parsed_options.checks->pdata[i];
        if (!request_parse(check->view, &(struct request){0}, error)) {
            g_prefix_error(error, "check '%s': ", check->text);
            return false;
        }
    }
    return true;
}

/* The first option given that the command does not take, or NULL. */
static const struct option_row *misfit(enum command_id command) {
    for (const struct option_row *row = option_rows; row->name; row++)
        if (is_given(row) && !(row->commands & 1U << command))
            return row;
    return NULL;
}

static bool refuse_misfit(const struct option_row *row, enum command_id command, GError **error) {
    if (row->starts)
        return FAIL(error, "give only one of %s and --%s", commands[command].name, row->name);
    g_autoptr(GString) takers = g_string_new(NULL);
    for (unsigned i = 0; i < COMMANDS; i++)
        if (row->commands & 1U << i && commands[i].summary)
            g_string_append_printf(takers, "%s%s", takers->len ? ", " : "", commands[i].name);
    return FAIL(error, "--%s is not for %s, but for %s%s", row->name, commands[command].name,
                takers->str,
                row->commands == 1U << COMMAND_DASHBOARD ? ", which needs a terminal" : "");
}

/* An option that asks for a command may also be an option of another, which then prevails. With
 * no command, it is the dashboard if that can be, and otherwise it prints top10. */
static bool choose_command(GError **error) {
    enum command_id chosen = COMMAND_DASHBOARD;
    for (const struct option_row *row = option_rows; row->name; row++) {
        if (!is_given(row) || !row->starts)
            continue;
        if (!chosen || !misfit(row->starts) || row->starts == COMMAND_VERSION)
            chosen = row->starts;
    }
    if (!chosen && (!isatty(STDOUT_FILENO) || (misfit(chosen) && !misfit(COMMAND_PRINT)))) {
        chosen = COMMAND_PRINT;
        request_parse("top10", (struct request *)g_array_set_size(parsed_options.requests, 1)->data,
                      NULL);
    }
    parsed_options.command = &commands[chosen];
    return chosen == COMMAND_VERSION || !misfit(chosen) ||
           refuse_misfit(misfit(chosen), chosen, error);
}

static void apply_format(struct options *options) {
    static printer *const printers[] = {print_text, print_json, print_csv, print_markdown};
    options->print = printers[options->format];
    options->report.view.is_for_people =
        options->format == FORMAT_TEXT || options->format == FORMAT_MARKDOWN;
    if (options->report.view.is_for_people && options->report.hiding == HIDE_NOTHING)
        options->report.hiding = HIDE_BY_DEFAULT;
}

const struct options *options_parse(int count, char **arguments, GError **error) {
    struct options *options = &parsed_options;
    int own = 1;
    while (own < count && strcmp(arguments[own], "--") != 0)
        own++;
    int rest = own + 1;
    g_autofree char **before = g_memdup2(arguments, (size_t)(count + 1) * sizeof *arguments);
    if (!split_words(&own, &before, error))
        return NULL;
    GPtrArray *operands = g_ptr_array_new();
    for (int i = 1; i < own; i++)
        g_ptr_array_add(operands, before[i]);
    for (int i = rest; i < count; i++)
        g_ptr_array_add(operands, arguments[i]);
    g_ptr_array_add(operands, NULL);
    options->operands = (char **)g_ptr_array_free(operands, FALSE);
    options->requests = g_array_new(FALSE, FALSE, sizeof(struct request));
    options->checks = g_ptr_array_new_with_free_func(check_free);
    options->report.view.mmu_windows = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    if (!read_values(error) || !choose_command(error))
        return NULL;
    apply_format(options);
    return options;
}

/* Prints the values that may follow an option or, given "-", the options. */
int command_complete(const struct options *options, GError **error) {
    (void)error;
    const char *word = options->complete;
    for (const struct option_row *row = option_rows; row->name; row++) {
        g_autofree char *name = g_strconcat("--", row->name, NULL);
        char letter[] = {'-', row->letter, 0};
        if (g_str_equal(word, "-") && row->help) {
            puts(name);
        } else if (g_str_equal(word, name) || g_str_equal(word, letter)) {
            g_autofree char *list =
                row->list_choices ? row->list_choices() : g_strdup(row->choices);
            puts(list ? g_strdelimit(list, ",", ' ') : "");
        }
    }
    return STATUS_DONE;
}
