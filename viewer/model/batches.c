#include "viewer/model/batches.h"

#include <unistd.h>

#include "format/reader.h"
#include "viewer/base/order.h"
#include "viewer/model/source.h"

struct batch_reader {
    const struct track *track;
    int file;
    struct trace_reader *reader;
    uint32_t depth;
    struct span stack[TRACE_MAX_DEPTH];
};

struct batch_reader *batch_reader_new(const struct track *track) {
    struct batch_reader *reader = g_new(struct batch_reader, 1);
    reader->track = track;
    reader->file = -1;
    reader->reader = NULL;
    return reader;
}

void batch_reader_free(struct batch_reader *reader) {
    g_clear_pointer(&reader->reader, trace_reader_free);
    if (reader->file >= 0)
        close(reader->file);
    g_free(reader);
}

static bool read_batch(struct batch_reader *reader, guint index, struct trace_event *event) {
    if (reader->file < 0)
        reader->file = source_open(reader->track->process->source, NULL);
    if (reader->file >= 0 && !reader->reader)
        reader->reader = trace_reader_new(reader->file);
    if (!reader->reader)
        return false;
    trace_reader_seek(reader->reader, batch_at(reader->track, index)->offset);
    return trace_read(reader->reader, event) == TRACE_OK && event->kind == TRACE_SPANS;
}

/* NULL if the file is no longer the one that was replayed. */
static const struct phase *phase_of(const struct batch_reader *reader, uint32_t ref) {
    const GPtrArray *phases = reader->track->process->phases;
    return ref < phases->len ? phases->pdata[ref] : NULL;
}

static bool push(struct batch_reader *reader, uint32_t ref, uint64_t time) {
    const struct phase *phase = phase_of(reader, ref);
    if (!phase || reader->depth == TRACE_MAX_DEPTH)
        return false;
    reader->stack[reader->depth] =
        (struct span){phase, reader->track, reader->depth, time, time, NULL};
    reader->depth++;
    return true;
}

static void end_to(struct batch_reader *reader, uint32_t depth, uint64_t time,
                   const struct batch_visitor *visitor) {
    while (reader->depth > depth) {
        struct span *span = &reader->stack[--reader->depth];
        span->end = MAX(time, span->start);
        if (visitor->ended)
            visitor->ended(visitor->context, span);
    }
}

static void apply_detailed(struct batch_reader *reader, const struct trace_step *step,
                           uint64_t time, const struct batch_visitor *visitor) {
    bool is_attribute = step->kind >= TRACE_STEP_SET_TEXT && step->kind <= TRACE_STEP_ADD_NUMBER;
    if (step->kind == TRACE_STEP_THREAD_EXIT)
        end_to(reader, 0, time, visitor);
    if (is_attribute && step->detail->span == 0 && reader->depth > 0 && visitor->attribute)
        visitor->attribute(visitor->context, &reader->stack[reader->depth - 1], step);
    for (uint32_t depth = reader->depth; step->kind == TRACE_STEP_END_OUTER && depth > 0; depth--) {
        if (reader->stack[depth - 1].phase == phase_of(reader, step->detail->phase)) {
            end_to(reader, depth - 1, time, visitor);
            break;
        }
    }
}

void batch_visit(struct batch_reader *reader, guint index, const struct batch_visitor *visitor) {
    const struct process *process = reader->track->process;
    struct trace_event event;
    if (!read_batch(reader, index, &event))
        return;
    const struct trace_spans *batch = &event.spans;
    reader->depth = 0;
    for (size_t i = 0; i < batch->depth; i++)
        if (!push(reader, batch->stack[i].phase, process->start + batch->stack[i].start))
            return;
    uint64_t time = batch_at(reader->track, index)->start;
    for (const struct trace_step *step = batch->steps; step < batch->steps + batch->size; step++) {
        time = MAX(time, process->start + step->time);
        if (step->kind == TRACE_STEP_END_INNERMOST)
            end_to(reader, MAX(reader->depth, 1) - 1, time, visitor);
        else if (step->kind != TRACE_STEP_BEGIN)
            apply_detailed(reader, step, time, visitor);
        else if (!push(reader, step->phase, time))
            return;
        else if (visitor->begun)
            visitor->begun(visitor->context, &reader->stack[reader->depth - 1]);
    }
    if (index + 1 == batch_count(reader->track) && process->complete)
        end_to(reader, 0, process->end, visitor);
}

guint batch_first_reaching(const struct track *track, uint64_t time) {
    FIND_FIRST(first, batch_count(track), batch_at(track, first)->end < time);
    return first;
}
