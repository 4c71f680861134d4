/* What took time: phases, threads and collections.
 *
 * A phase is a kind of work, such as "parse", and a span is one occurrence of it. Times are in
 * nanoseconds from the start of the earliest process. */
#ifndef VIEWER_MODEL_SPANS_H
#define VIEWER_MODEL_SPANS_H

#include <glib.h>

#include "format/event.h"
#include "viewer/base/order.h"
#include "viewer/model/durations.h"

/* A stretch of the run. It includes `from` and leaves out `to`. */
struct window {
    uint64_t from;
    uint64_t to;
};

#define WHOLE_RUN ((struct window){0, UINT64_MAX})

static inline bool window_holds(struct window window, uint64_t time) {
    return time >= window.from && time < window.to;
}

static inline uint64_t window_overlap(struct window window, uint64_t start, uint64_t end) {
    uint64_t from = MAX(start, window.from);
    uint64_t to = MIN(end, window.to);
    return to > from ? to - from : 0;
}

/* One span, with the track and depth at which the timeline shows it. */
struct span {
    const struct phase *phase;
    const struct track *track;
    uint32_t depth;
    uint64_t start;
    uint64_t end;
    GArray *attributes; /* see attributes.h; NULL if there are none or they were not kept */
    const char *thread; /* its label, for one of the longest spans that was on a merged track */
};

/* Sorts a GPtrArray of spans, or of things that start with one. */
static inline int spans_by_start(gconstpointer left, gconstpointer right) {
    return COMPARE((*(const struct span *const *)left)->start,
                   (*(const struct span *const *)right)->start);
}

struct phase {
    const char *name; /* interned */
    enum trace_role role;
    uint32_t index;
    struct phase_node *last_node; /* saves a look-up when the parent is the same again */
    struct span longest;
};

/* A phase under one chain of parents. */
struct phase_node {
    struct phase *phase;
    struct phase_node *parent;
    struct phase_node *first_child;
    struct phase_node *next_sibling;
    uint64_t count;
    uint64_t total;
    uint64_t parallel;
    bool is_self_unknown;        /* the window cuts a span with children that have no start */
    struct durations *durations; /* NULL in a slice's own tree */
};

/* A pause of the program for GC: one slice of a cycle, or a collection of the nursery. */
struct pause {
    struct span span;
    struct phase_node phases;
    const struct loose_span *cycle;
    bool counts;  /* it began in the window */
    bool is_kept; /* or else it lives only until it ends; see pause_log.h */
};

/* A span with an id. Its steps come from any thread, so in any order. */
struct loose_span {
    struct span span;
    uint64_t id;
    const struct process *process;
    struct phase_node *node;
    uint64_t charged;
    bool opened;
    bool closed;
};

struct thread {
    struct track *track; /* NULL while a thread that uses a merged track has no span open */
    uint64_t id;
    uint64_t time; /* of its last step, while it has no track */
    char name[];
};

/* The lanes of one thread or, if `loose` is set, of spans that belong to no thread's stack. */
struct track {
    const struct process *process;
    const char *name;
    uint64_t id;
    GPtrArray *lanes; /* of struct lane, by depth */
    GArray *batches;  /* of struct batch */
    GPtrArray *loose; /* of struct span */
    size_t unplaced;  /* spans for which no lane had room */
    bool needs_packing;
    bool is_merged; /* it holds what came after a limit: the spans of many threads, or loose ones */
    const struct thread *guest; /* the thread that is using this merged track now */

    /* Only while the thread is replayed. */
    struct frame *frames;
    uint32_t depth;
    uint32_t frame_capacity;
    uint64_t time;
    uint64_t written_time; /* as the trace has it, before any repair */
    GArray *lasted;
};

/* A batch is one event of the trace, with many of a thread's spans. This says where it is in the
 * file, and sums it up so that a search can skip it without reading it. */
struct batch {
    uint64_t offset;
    uint64_t start;
    uint64_t end;
    uint64_t phases;           /* bit index % 64 of each phase that begins in it */
    uint64_t attribute_depths; /* bit depth % 64 of each span that it gives an attribute */
};

struct mark {
    const char *name;
    uint64_t time;
    const struct process *process;
};

enum loose_track { TRACK_CYCLES, TRACK_PAUSES, TRACK_UNNESTED, LOOSE_TRACKS };

struct process {
    struct source *source;
    uint32_t index;
    uint64_t pid;
    const char *command;
    uint64_t start;
    uint64_t end;
    bool complete;
    bool is_account; /* it tells of a whole run, and is not among the model's processes */
    bool is_of_1_0;  /* of the format, which has no indexes and gives a method only one ref */
    uint32_t first_flush;
    struct window window;
    GPtrArray *phases; /* by ref */
    GHashTable *held;  /* its own part of each cell of live bytes, as a uint64_t; or NULL */
    struct track *loose_tracks[LOOSE_TRACKS];
    struct track *merged_tracks[LOOSE_TRACKS];
};

#endif
