#include "viewer/model/pause_log.h"

#include <stdio.h>
#include <unistd.h>

#include "viewer/model/attributes.h"

enum { PAUSES_IN_A_RUN = 64 * 1024, PAUSES_IN_A_READ = 256 };
#define RUN_BYTES (PAUSES_IN_A_RUN * sizeof(struct pause_facts))

struct pause_log {
    GArray *recent;
    FILE *file;
    guint runs;
};

struct pause_facts pause_facts_of(const struct pause *pause) {
    const struct span *span = &pause->span;
    const struct attribute *budget = attributes_find(span->attributes, "budget_ns");
    const char *reason = attributes_text(span->attributes, "reason");
    if ((!reason || !*reason) && pause->cycle)
        reason = attributes_text(pause->cycle->span.attributes, "reason");
    return (struct pause_facts){span->phase,
                                span->track,
                                span->start,
                                span->end,
                                budget && budget->number > 0 ? (uint64_t)budget->number : 0,
                                reason && *reason ? reason : NULL,
                                span->depth,
                                pause->counts};
}

struct window pause_clipped(const struct pause_facts *pause) {
    struct window window = pause->track->process->window;
    uint64_t from = MAX(pause->start, window.from);
    return (struct window){from, from + window_overlap(window, pause->start, pause->end)};
}

bool pause_is_in_window(const struct pause_facts *pause) {
    return pause->counts || pause_clipped(pause).to > pause_clipped(pause).from;
}

struct pause_log *pause_log_new(void) {
    struct pause_log *log = g_new0(struct pause_log, 1);
    log->recent = g_array_new(FALSE, FALSE, sizeof(struct pause_facts));
    return log;
}

void pause_log_free(struct pause_log *log) {
    g_array_unref(log->recent);
    if (log->file)
        fclose(log->file);
    g_free(log);
}

/* Of two pauses that start together the longer comes first, since it contains the other. */
static int by_start(gconstpointer left, gconstpointer right) {
    const struct pause_facts *a = left;
    const struct pause_facts *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(b->end, a->end);
}

void pause_log_arrange(struct pause_log *log) {
    g_array_sort(log->recent, by_start);
}

/* If a run cannot be written, it and all later pauses stay in memory. */
void pause_log_add(struct pause_log *log, const struct pause_facts *pause) {
    if (g_array_append_vals(log->recent, pause, 1)->len != PAUSES_IN_A_RUN)
        return;
    pause_log_arrange(log);
    log->file = log->file ? log->file : tmpfile();
    if (log->file && pwrite(fileno(log->file), log->recent->data, RUN_BYTES,
                            (off_t)(log->runs * RUN_BYTES)) == (ssize_t)RUN_BYTES) {
        log->runs++;
        g_array_set_size(log->recent, 0);
    }
}

/* Sorted pauses: those from `next` to `end` are at hand, and `unread` more are in the file. */
struct run {
    const struct pause_facts *next;
    const struct pause_facts *end;
    struct pause_facts *buffer;
    off_t offset;
    size_t unread;
};

static bool refill(const struct pause_log *log, struct run *run) {
    size_t bytes = PAUSES_IN_A_READ * sizeof *run->buffer;
    if (run->next == run->end && run->unread > 0) {
        if (pread(fileno(log->file), run->buffer, bytes, run->offset) != (ssize_t)bytes)
            g_error("cannot read a temporary file");
        *run = (struct run){run->buffer, run->buffer + PAUSES_IN_A_READ, run->buffer,
                            run->offset + (off_t)bytes, run->unread - PAUSES_IN_A_READ};
    }
    return run->next != run->end;
}

static void add_run(GArray *runs, const struct pause_log *log, struct run run) {
    if (refill(log, &run))
        g_array_append_val(runs, run);
}

static void add_array(GArray *runs, const GArray *pauses) {
    const struct pause_facts *first = (const struct pause_facts *)(void *)pauses->data;
    if (pauses->len > 0)
        g_array_append_vals(runs, &(struct run){first, first + pauses->len}, 1);
}

static int latest_run_first(gconstpointer left, gconstpointer right) {
    return by_start(((const struct run *)right)->next, ((const struct run *)left)->next);
}

/* Runs seldom overlap, so the last of the sorted runs mostly stays where it is. */
static void merge(const struct pause_log *log, GArray *array, pause_visitor *visit, void *context) {
    g_array_sort(array, latest_run_first);
    struct run *runs = (struct run *)(void *)array->data;
    for (guint count = array->len; count > 0;) {
        struct run run = runs[count - 1];
        visit(run.next++, context);
        guint position = count - 1;
        if (!refill(log, &run)) {
            count--;
            continue;
        }
        for (; position > 0 && by_start(runs[position - 1].next, run.next) < 0; position--)
            runs[position] = runs[position - 1];
        runs[position] = run;
    }
}

void pauses_visit(const struct model *model, pause_visitor *visit, void *context) {
    const struct pause_log *log = model->pause_log;
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(struct pause_facts));
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(struct run));
    struct pause_facts *buffers = g_new(struct pause_facts, (size_t)log->runs * PAUSES_IN_A_READ);
    for (guint i = 0; i < model->pauses->len; i++) {
        struct pause_facts pause = pause_facts_of(model->pauses->pdata[i]);
        if (pause_is_in_window(&pause))
            g_array_append_val(kept, pause);
    }
    add_array(runs, kept);
    add_array(runs, log->recent);
    for (size_t i = 0; i < log->runs; i++)
        add_run(runs, log,
                (struct run){.buffer = buffers + i * PAUSES_IN_A_READ,
                             .offset = (off_t)(i * RUN_BYTES),
                             .unread = PAUSES_IN_A_RUN});
    merge(log, runs, visit, context);
    g_free(buffers);
}

bool pause_is_slice(const struct pause_facts *pause) {
    return pause->phase->role == TRACE_ROLE_GC_SLICE;
}

uint64_t pause_length(const struct pause_facts *pause) {
    return pause->end - pause->start;
}

bool pause_is_over_budget(const struct pause_facts *pause) {
    return pause->counts && pause->budget > 0 && pause_length(pause) > pause->budget;
}

struct span pause_span(const struct pause_facts *pause) {
    return (struct span){pause->phase, pause->track, pause->depth, pause->start, pause->end};
}
