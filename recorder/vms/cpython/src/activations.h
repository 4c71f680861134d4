/* Follows the frames that are running, and how far each has been counted.
 *
 * The GIL lets one frame run at a time, so there is one current activation for all threads. When an
 * event comes from some other stack, be it a thread or a greenlet, the current stack is counted up
 * to where it stopped and is parked until it raises an event again. */
#ifndef CPYTHON_ACTIVATIONS_H
#define CPYTHON_ACTIVATIONS_H

#include "paths.h"

#define NO_JUMP UINT32_MAX

struct sighting {
    jitstat_site site;
    jitstat_type type;
};

struct activation {
    const vm_frame *frame; /* read it only after finding it on a live stack */
    struct method *method;
    position counted;
    uint32_t jumped_from; /* the unit of the jump that set `counted`, or NO_JUMP */
    struct activation *caller;
    jitstat_phase import;
    jitstat_tuple arguments;
    jitstat_frame call;
    /* Types read while another stack ran. The recorder must hear of them on their own thread. */
    struct sighting *owed;
    size_t owed_count;
    size_t owed_capacity;
};

/* Never NULL: with no frame to follow, it is an activation of none. */
extern struct activation *current;

/* These give NULL for a frame that is not followed, as are those that began before recording. */
struct activation *activation_switch(const vm_frame *frame);
struct activation *activation_find_caller(const vm_frame *frame);

static inline struct activation *activation_of(const vm_frame *frame) {
    return __builtin_expect(current->frame == frame, 1) ? current : activation_switch(frame);
}

static inline struct activation *activation_above(const vm_frame *frame) {
    bool is_current = current->frame == frame->previous;
    return __builtin_expect(is_current, 1) ? current : activation_find_caller(frame);
}

/* Makes a frame the current one, under the activation that was. NULL if there is no memory. */
struct activation *activation_push(const vm_frame *frame, PyCodeObject *code, position start);
void activation_pop(void);

static inline uint32_t activation_unit(const struct activation *activation) {
    return (uint32_t)(vm_frame_pointer(activation->frame) - activation->method->units);
}

void activation_report_types(struct activation *activation, const struct path *path);

/* Counts all that the frame has run, up to and including the instruction at `unit`. */
static inline __attribute__((always_inline)) struct path *
activation_count(struct activation *activation, uint32_t unit) {
    struct method *method = activation->method;
    struct path *path = path_to(method, activation->counted, unit);
    for (struct site **site = path->sites, **end = site + path->site_count; site < end; site++)
        site_count(method, *site);
    if (__builtin_expect(path->receivers != NULL, 0))
        activation_report_types(activation, path);
    return path;
}

/* Counts a frame that is in the middle of an instruction, and gives that instruction's site. */
jitstat_site activation_catch_up(struct activation *activation);

/* Counts all that any frame has run so far, before a mark, a fork or the end of the process. */
void activations_catch_up(void);

/* Follows the innermost `most` frames that a thread is already running. */
void activations_adopt(PyThreadState *thread, size_t most);

/* Follows no frame any more. What they have run since their latest events is not counted. */
void activations_drop(void);

#endif
