#include "viewer/model/attributes.h"
#include "viewer/model/lanes.h"
#include "viewer/print/export.h"
#include "viewer/print/json_text.h"
#include "viewer/print/print.h"

/* Pids repeat across machines and thread ids within a run, so lanes are numbered afresh. */
struct chrome_export {
    FILE *out;
    struct observer observer;
    GString *line;
    bool has_events;
    GHashTable *track_numbers;
    uint64_t unnested;
    const struct process *counted; /* whose running totals `sums` holds */
    GHashTable *sums;
};

static guint number_of(struct chrome_export *export, const struct track *track) {
    guint *number = g_hash_table_lookup(export->track_numbers, track);
    if (!number) {
        number = g_new(guint, 1);
        *number = g_hash_table_size(export->track_numbers) + 1;
        g_hash_table_insert(export->track_numbers, (gpointer)track, number);
    }
    return *number;
}

static void append_time(GString *line, const char *key, uint64_t nanoseconds) {
    char text[64];
    snprintf(text, sizeof text, ",\"%s\":%" G_GUINT64_FORMAT ".%03u", key, nanoseconds / 1000,
             (unsigned)(nanoseconds % 1000));
    g_string_append(line, text);
}

static GString *begin_event(struct chrome_export *export, char type, const char *name,
                            const struct process *process, guint lane) {
    char text[128];
    snprintf(text, sizeof text, "%s{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"name\":",
             export->has_events ? "," : "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", type,
             process->index + 1, lane);
    json_append_text(g_string_append(export->line, text), name);
    export->has_events = true;
    return export->line;
}

static void end_event(struct chrome_export *export) {
    print_line(export->out, g_string_append_c(export->line, '}'));
}

static void append_attributes(GString *line, const GArray *attributes) {
    for (guint i = 0; attributes && i < attributes->len; i++) {
        const struct attribute *attribute = &g_array_index(attributes, struct attribute, i);
        json_append_text(g_string_append(line, i == 0 ? ",\"args\":{" : ","), attribute->key);
        g_string_append_c(line, ':');
        if (attribute->text)
            json_append_text(line, attribute->text);
        else
            g_string_append_printf(line, "%" G_GINT64_FORMAT, attribute->number);
        g_string_append(line, i + 1 == attributes->len ? "}" : "");
    }
}

static void write_span(void *context, const struct span *span, bool nests) {
    struct chrome_export *export = context;
    const struct process *process = span->track->process;
    struct stretch shown = stretch_of(span, process->window);
    export->unnested += !nests;
    /* Some viewers never close a span of no length, so it is written as an instant. */
    const char *types = shown.busy == 0 ? "i" : nests ? "X" : "be";
    for (const char *type = types; shown.count > 0 && *type; type++) {
        GString *line =
            begin_event(export, *type, span->phase->name, process, number_of(export, span->track));
        append_time(line, "ts", *type == 'e' ? shown.end : shown.start);
        if (*type == 'i')
            g_string_append(line, ",\"s\":\"t\"");
        else if (nests)
            append_time(line, "dur", shown.busy);
        else
            g_string_append_printf(line, ",\"cat\":\"unnested\",\"id\":%" G_GUINT64_FORMAT,
                                   export->unnested);
        append_attributes(line, *type == 'e' ? NULL : span->attributes);
        end_event(export);
    }
}

static uint64_t add_to_sum(struct chrome_export *export, const struct process *process,
                           const struct cell *cell, uint64_t amount) {
    if (export->counted != process)
        g_hash_table_remove_all(export->sums);
    export->counted = process;
    uint64_t *sum = g_hash_table_lookup(export->sums, cell);
    if (!sum)
        g_hash_table_insert(export->sums, (gpointer)cell, sum = g_new0(uint64_t, 1));
    return *sum = saturating_add(*sum, amount);
}

static void write_cell(void *context, const struct process *process, const struct cell *cell,
                       uint64_t time, uint64_t value) {
    struct chrome_export *export = context;
    if (cell->key.kind != TRACE_CELL_COUNTER && cell->key.kind != TRACE_CELL_GAUGE)
        return;
    GString *line = begin_event(export, 'C', cell->key.name, process, 0);
    append_time(line, "ts", time);
    if (cell->tally.combine == TRACE_LAST)
        g_string_append_printf(line, ",\"args\":{\"value\":%" G_GINT64_FORMAT "}", (int64_t)value);
    else
        g_string_append_printf(line, ",\"args\":{\"value\":%" G_GUINT64_FORMAT "}",
                               add_to_sum(export, process, cell, value));
    end_event(export);
}

struct chrome_export *chrome_export_new(FILE *out) {
    struct chrome_export *export = g_new(struct chrome_export, 1);
    *export =
        (struct chrome_export){.out = out,
                               .observer = {export, write_span, write_cell},
                               .line = g_string_new(NULL),
                               .track_numbers = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                               .sums = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return export;
}

const struct observer *chrome_export_observer(const struct chrome_export *export) {
    return &export->observer;
}

static void write_name(struct chrome_export *export, const char *what,
                       const struct process *process, guint lane, const char *name) {
    GString *line =
        g_string_append(begin_event(export, 'M', what, process, lane), ",\"args\":{\"name\":");
    json_append_text(line, name);
    g_string_append_c(line, '}');
    end_event(export);
}

static void write_outline(struct chrome_export *export, const struct model *model) {
    for (guint i = 0; i < model->marks->len; i++) {
        const struct mark *mark = &g_array_index(model->marks, struct mark, i);
        if (!window_holds(mark->process->window, mark->time))
            continue;
        GString *line = begin_event(export, 'i', mark->name, mark->process, 0);
        append_time(g_string_append(line, ",\"s\":\"p\""), "ts", mark->time);
        end_event(export);
    }
    for (guint i = 0; i < model->processes->len; i++) {
        const struct process *process = model->processes->pdata[i];
        g_autofree char *name = g_strdup_printf(
            process->pid ? "%s (pid %" G_GUINT64_FORMAT ")" : "%s", process->command, process->pid);
        write_name(export, "process_name", process, 0, name);
    }
    for (guint i = 0; i < model->tracks->len; i++) {
        const struct track *track = model->tracks->pdata[i];
        g_autofree char *name = track_label(model, track);
        if (g_hash_table_contains(export->track_numbers, track))
            write_name(export, "thread_name", track->process, number_of(export, track), name);
    }
    fputs("]}\n", export->out);
}

void chrome_export_finish(struct chrome_export *export, const struct model *model) {
    if (model)
        write_outline(export, model);
    g_string_free(export->line, TRUE);
    g_hash_table_unref(export->track_numbers);
    g_hash_table_unref(export->sums);
    g_free(export);
}
