/* Takes one process's events into the model. */
#ifndef VIEWER_MODEL_INTAKE_H
#define VIEWER_MODEL_INTAKE_H

#include "viewer/model/counts.h"
#include "viewer/model/threads.h"

struct intake {
    struct definitions *definitions;
    struct counting counting;
    struct loose_spans spans;
    struct threads threads;
    bool reads_spans;
};

/* `definitions` must already be set to this process. */
void intake_init(struct intake *intake, struct definitions *definitions, bool reads_spans);
void intake_clear(struct intake *intake);

/* Any event but a header. `offset` is where it starts. False past the limit of nested phases. */
bool intake_event(struct intake *intake, const struct trace_event *event, uint64_t offset);

/* Charges open spans up to the process's end. If `finished`, that is where they close. */
void intake_settle(struct intake *intake, bool finished);

#endif
