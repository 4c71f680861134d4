/* --validate. */
#include "viewer/base/text.h"
#include "viewer/cli/commands.h"
#include "viewer/cli/files.h"
#include "viewer/model/validation.h"

static void say_valid(const struct source *source, const struct validation *result) {
    g_autoptr(GString) line = g_string_new(NULL);
    g_autofree char *name = g_utf8_make_valid(source->name, -1);
    text_append_safe(line, name, TEXT_UTF8);
    g_string_append_printf(line, ": keeps every rule; events: %s, processes: %s",
                           words_for_count(result->events, true).text,
                           words_for_count(result->processes, true).text);
    if (result->incomplete > 0)
        g_string_append_printf(line, ", incomplete (with no end event): %s",
                               words_for_count(result->incomplete, true).text);
    if (result->skipped > 0)
        g_string_append_printf(line, ", skipped as of a later version: %s",
                               words_for_count(result->skipped, true).text);
    print_line(stdout, line);
}

int command_validate(const struct options *options, GError **error) {
    g_auto(command_inputs) inputs = {0};
    if (!inputs_open(&inputs, options, error) || !sources_drain(inputs.traces, error))
        return STATUS_ERROR;
    for (guint i = 0; i < inputs.traces->len; i++) {
        struct validation result;
        if (!validate_source(inputs.traces->pdata[i], &result, error))
            return STATUS_ERROR;
        say_valid(inputs.traces->pdata[i], &result);
    }
    return output_close(stdout, NULL, error) ? STATUS_DONE : STATUS_ERROR;
}
