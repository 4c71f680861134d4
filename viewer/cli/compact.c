/* --compact. */
#include "viewer/compact/compact.h"
#include "viewer/base/error.h"
#include "viewer/cli/commands.h"
#include "viewer/cli/files.h"

static void say_what_is_dropped(const struct source *source, const struct compaction *done,
                                off_t size) {
    g_autofree char *sizes =
        size >= 0 ? g_strdup_printf("%s became %s, and ",
                                    words_for_bytes((uint64_t)source->opened.st_size).text,
                                    words_for_bytes((uint64_t)size).text)
                  : NULL;
    complain("%s%s flushes became %s", source->opened.st_size > 0 && sizes ? sizes : "",
             words_for_count(done->flushes_before, true).text,
             words_for_count(done->flushes_after, true).text);
    if (done->flushes_after < done->flushes_before)
        complain("dropped: when counts and gauges moved within each %s, and so which methods are "
                 "stale; totals, and windows at marks and at multiples of that time, are exact",
                 words_for_time(done->every).text);
    if (done->spans_summed > 0)
        complain("dropped: the starts and attributes of %s short spans, and their phases' "
                 "percentiles; each phase's count, total and longest are exact",
                 words_for_count(done->spans_summed, true).text);
}

/* Its own input is replaced only by a smaller file, and only once its program has ended. */
static bool may_replace(const struct source *source, const struct compaction *done, off_t size,
                        GError **error) {
    if (done->is_incomplete)
        return FAIL(error,
                    "%s is incomplete, and may still be being written, so it is left as it is; "
                    "give another -o",
                    source->name);
    return size < source->opened.st_size ||
           FAIL(error, "%s would be no smaller, so it is left as it is", source->name);
}

int command_compact(const struct options *options, GError **error) {
    if (!options->output || !*options->operands)
        return wrong_usage(options, error);
    g_auto(command_inputs) inputs = {0};
    if (!inputs_open(&inputs, options, error))
        return STATUS_ERROR;
    GPtrArray *traces = inputs.traces;
    if (traces->len != 1)
        (void)FAIL(error,
                   "--compact takes one trace, of a run that has ended; cat joins complete ones");
    FILE *out =
        !*error && sources_drain(traces, error) ? output_open(options->output, NULL, error) : NULL;
    if (!out)
        return STATUS_ERROR;
    struct source *source = traces->pdata[0];
    struct compaction done = {options->every};
    bool is_done = compact_trace(source, out, &done, error);
    off_t size = ftello(out);
    if (!is_done ||
        (is_input(options->output, &inputs) && !may_replace(source, &done, size, error))) {
        output_abandon(out);
        return STATUS_ERROR;
    }
    if (!output_close(out, options->output, error))
        return STATUS_ERROR;
    say_what_is_dropped(source, &done, size);
    return STATUS_DONE;
}
