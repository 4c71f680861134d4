/* Nobody knows at its begin whether a span will be short, so a plain span's begin is held back. If
 * it ends soon, it is added to a tree of sums instead. Anything that must be written in its place
 * in time spills the thread first: the sums are written, and then the begins that were held back.
 * Sums of children may so come before their parent's begin, which changes no total in the tree. */
#include "viewer/compact/spans.h"

#include "viewer/base/hash.h"

/* A span that lasts more than this part of an interval is kept. */
enum { PARTS_OF_AN_INTERVAL = 100 };

struct sum {
    uint32_t phase;
    uint64_t count;
    uint64_t total;
    uint64_t longest;
    GHashTable *children; /* by phase, or NULL */
};

struct open_span {
    struct trace_frame frame;
    struct sum *sum; /* while it is held back */
};

struct thread {
    uint32_t ref;
    GArray *open; /* of struct open_span; those that are held back come last */
    struct sum sums;
    uint64_t time;
    uint64_t first_held; /* when the first span began that has not been written */
    uint64_t interval_end;
};

static void clear_sum(struct sum *sum) {
    g_clear_pointer(&sum->children, g_hash_table_unref);
}

static void free_sum(gpointer sum) {
    clear_sum(sum);
    g_free(sum);
}

static void free_thread(gpointer data) {
    struct thread *thread = data;
    g_array_unref(thread->open);
    clear_sum(&thread->sums);
    g_free(thread);
}

void spans_init(struct copied_spans *spans, struct trace_writer *writer,
                const struct intervals *intervals, bool sums_short_ones) {
    *spans =
        (struct copied_spans){writer,
                              intervals,
                              sums_short_ones,
                              g_byte_array_new(),
                              g_hash_table_new_full(g_int_hash, g_int_equal, NULL, free_thread),
                              g_new0(struct trace_lane, 1)};
}

void spans_clear(struct copied_spans *spans) {
    g_byte_array_unref(spans->is_plain);
    g_hash_table_unref(spans->threads);
    g_free(spans->lane);
}

void spans_define(struct copied_spans *spans, const struct trace_event *event) {
    if (event->kind == TRACE_HEADER) {
        g_hash_table_remove_all(spans->threads);
        g_byte_array_set_size(spans->is_plain, 1);
    } else if (event->kind == TRACE_PHASE) {
        g_byte_array_append(spans->is_plain, &(guint8){event->phase.role == TRACE_ROLE_PLAIN}, 1);
    }
}

static struct open_span *innermost(const struct thread *thread) {
    return thread->open->len > 0
               ? &g_array_index(thread->open, struct open_span, thread->open->len - 1)
               : NULL;
}

/* The one lane stands for each thread in turn, with the spans whose begins have been written. */
static void take_lane(struct copied_spans *spans, const struct thread *thread) {
    struct trace_lane *lane = spans->lane;
    trace_writer_end_batch(spans->writer);
    lane->thread = thread->ref;
    for (lane->depth = 0; lane->depth < thread->open->len &&
                          !g_array_index(thread->open, struct open_span, lane->depth).sum;
         lane->depth++)
        lane->stack[lane->depth] = g_array_index(thread->open, struct open_span, lane->depth).frame;
}

static void write_sums(struct copied_spans *spans, const struct sum *parent, uint32_t level,
                       uint64_t time) {
    FOR_EACH_ENTRY (entry, parent->children) {
        const struct sum *sum = entry.value;
        struct trace_detail detail = {.phase = sum->phase,
                                      .level = level,
                                      .count = trace_known(sum->count),
                                      .longest = sum->longest,
                                      .nanoseconds = sum->total};
        if (sum->count > 0 || sum->children)
            trace_write_step(spans->writer, spans->lane, time, TRACE_STEP_LASTED, &detail);
        if (sum->children)
            write_sums(spans, sum, level + 1, time);
    }
}

static void spill(struct copied_spans *spans, struct thread *thread) {
    if (!thread->sums.children)
        return;
    write_sums(spans, &thread->sums, 0, thread->first_held);
    clear_sum(&thread->sums);
    for (guint depth = spans->lane->depth; depth < thread->open->len; depth++) {
        struct open_span *span = &g_array_index(thread->open, struct open_span, depth);
        trace_write_begin(spans->writer, spans->lane, span->frame.start, span->frame.phase);
        span->sum = NULL;
    }
}

static struct sum *sum_under(struct sum *parent, uint32_t phase) {
    if (!parent->children)
        parent->children = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, free_sum);
    struct sum *sum = g_hash_table_lookup(parent->children, &phase);
    if (!sum) {
        sum = g_memdup2(&(struct sum){phase}, sizeof *sum);
        g_hash_table_insert(parent->children, &sum->phase, sum);
    }
    return sum;
}

static void begin(struct copied_spans *spans, struct thread *thread, uint32_t phase) {
    const struct open_span *parent = innermost(thread);
    struct open_span span = {{phase, thread->time}};
    if (spans->sums_short_ones && spans->is_plain->data[phase] &&
        (!parent || spans->is_plain->data[parent->frame.phase])) {
        thread->first_held = thread->sums.children ? thread->first_held : thread->time;
        span.sum = sum_under(parent && parent->sum ? parent->sum : &thread->sums, phase);
    } else {
        spill(spans, thread);
        trace_write_begin(spans->writer, spans->lane, thread->time, phase);
    }
    g_array_append_val(thread->open, span);
}

static void end(struct copied_spans *spans, struct thread *thread, uint32_t phase) {
    const struct open_span *span = innermost(thread);
    uint64_t length = span ? thread->time - span->frame.start : 0;
    if (span && span->sum && span->frame.phase == phase &&
        length <= spans->intervals->every / PARTS_OF_AN_INTERVAL) {
        *span->sum = (struct sum){phase, span->sum->count + 1, span->sum->total + length,
                                  MAX(span->sum->longest, length), span->sum->children};
        g_array_set_size(thread->open, thread->open->len - 1);
        spans->summed++;
        return;
    }
    spill(spans, thread);
    trace_write_end(spans->writer, spans->lane, thread->time, phase);
    g_array_set_size(thread->open, spans->lane->depth);
}

static void copy_detailed(struct copied_spans *spans, struct thread *thread,
                          const struct trace_step *step) {
    bool is_attribute = step->kind >= TRACE_STEP_SET_TEXT && step->kind <= TRACE_STEP_ADD_NUMBER;
    if (is_attribute && step->detail->span == 0 && innermost(thread) && innermost(thread)->sum)
        return;
    spill(spans, thread);
    trace_write_step(spans->writer, spans->lane, thread->time, step->kind, step->detail);
    g_array_set_size(thread->open, spans->lane->depth);
}

/* After a fork, a batch lists open spans whose begins are not in this trace. */
static void adopt_stack(struct copied_spans *spans, struct thread *thread,
                        const struct trace_spans *batch) {
    bool agrees = thread->open->len == batch->depth;
    for (size_t i = 0; agrees && i < batch->depth; i++)
        agrees =
            g_array_index(thread->open, struct open_span, i).frame.phase == batch->stack[i].phase;
    if (agrees)
        return;
    spill(spans, thread);
    g_array_set_size(thread->open, 0);
    for (size_t i = 0; i < batch->depth; i++)
        g_array_append_vals(thread->open, &(struct open_span){batch->stack[i]}, 1);
    take_lane(spans, thread);
}

bool spans_add(struct copied_spans *spans, const struct trace_spans *batch) {
    struct thread *thread = g_hash_table_lookup(spans->threads, &batch->thread);
    if (!thread) {
        thread = g_memdup2(
            &(struct thread){batch->thread, g_array_new(FALSE, FALSE, sizeof(struct open_span))},
            sizeof *thread);
        g_hash_table_insert(spans->threads, &thread->ref, thread);
    }
    take_lane(spans, thread);
    adopt_stack(spans, thread, batch);
    for (const struct trace_step *step = batch->steps; step < batch->steps + batch->size; step++) {
        thread->time = MAX(thread->time, step->time);
        if (thread->time >= thread->interval_end) {
            spill(spans, thread);
            thread->interval_end = interval_end(spans->intervals, thread->time);
        }
        if (step->kind == TRACE_STEP_BEGIN && thread->open->len == TRACE_MAX_DEPTH)
            return false;
        if (step->kind == TRACE_STEP_BEGIN)
            begin(spans, thread, step->phase);
        else if (step->kind == TRACE_STEP_END_OUTER)
            end(spans, thread, step->detail->phase);
        else if (step->kind != TRACE_STEP_END_INNERMOST)
            copy_detailed(spans, thread, step);
        else if (innermost(thread))
            end(spans, thread, innermost(thread)->frame.phase);
    }
    if (thread->open->len == 0 && !thread->sums.children && batch->size > 0 &&
        batch->steps[batch->size - 1].kind == TRACE_STEP_THREAD_EXIT)
        g_hash_table_remove(spans->threads, &batch->thread);
    return true;
}

void spans_write(struct copied_spans *spans) {
    FOR_EACH_ENTRY (entry, spans->threads) {
        take_lane(spans, entry.value);
        spill(spans, entry.value);
    }
}
