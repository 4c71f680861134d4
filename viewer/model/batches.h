/* Reads a thread's spans from its trace again, for detail that the lanes did not keep. */
#ifndef VIEWER_MODEL_BATCHES_H
#define VIEWER_MODEL_BATCHES_H

#include "viewer/model/model.h"

/* Any function may be NULL. A span that has only begun ends at its start. */
struct batch_visitor {
    void *context;
    void (*begun)(void *context, const struct span *span);
    void (*ended)(void *context, const struct span *span);
    void (*attribute)(void *context, const struct span *span, const struct trace_step *step);
};

struct batch_reader;

/* The model needs NEED_ZOOM. A trace that can no longer be read has no spans. */
struct batch_reader *batch_reader_new(const struct track *track);
void batch_reader_free(struct batch_reader *reader);
void batch_visit(struct batch_reader *reader, guint index, const struct batch_visitor *visitor);

/* The index of the first batch that ends at or after `time`. */
guint batch_first_reaching(const struct track *track, uint64_t time);

static inline guint batch_count(const struct track *track) {
    return track->batches ? track->batches->len : 0;
}

static inline const struct batch *batch_at(const struct track *track, guint index) {
    return &g_array_index(track->batches, struct batch, index);
}

#endif
