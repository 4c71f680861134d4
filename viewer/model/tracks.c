/* A track has a stack of frames, one for each open span. A frame knows its node in the tree of
 * phases, and charges it when the span ends, less any time for which it was suspended. A trace that
 * is still growing is settled again and again, so a frame also remembers what it has charged so
 * far. All times are clipped to the window, and a span is counted where it begins. */
#include "viewer/model/tracks.h"

#include "viewer/model/attributes.h"
#include "viewer/model/lanes.h"
#include "viewer/model/phases.h"

/* A length of time, and the part of it that is in the window. */
struct lengths {
    uint64_t whole;
    uint64_t clipped;
};

/* Where time goes: a node of the model's tree, and one of the enclosing slice's, if any. */
struct nodes {
    struct phase_node *model;
    struct phase_node *slice;
};

struct frame {
    struct phase *phase;
    struct nodes nodes; /* a suspension has the root */
    uint64_t start;
    uint64_t charged;
    struct lengths suspended;
    bool suspends_parent;
    bool counts;
    bool has_lasted;
    GArray *attributes;
    struct pause *pause;
};

struct walk {
    struct model *model;
    struct loose_spans *spans;
    struct track *track;
    struct window window;
    bool keeps_spans;
};

static void free_frames(struct track *track) {
    for (uint32_t i = 0; i < track->depth; i++) {
        attributes_drop(track->frames[i].attributes);
        loose_drop_pause(track->frames[i].pause);
    }
    g_clear_pointer(&track->frames, g_free);
    g_clear_pointer(&track->lasted, g_array_unref);
    track->depth = track->frame_capacity = 0;
}

void track_clear(gpointer data) {
    struct track *track = data;
    free_frames(track);
    g_ptr_array_unref(track->lanes);
    g_clear_pointer(&track->batches, g_array_unref);
    g_clear_pointer(&track->loose, g_ptr_array_unref);
}

static inline struct frame *innermost(const struct track *track) {
    return track->depth > 0 ? &track->frames[track->depth - 1] : NULL;
}

static inline struct nodes nodes_under(struct model *model, struct nodes parent,
                                       struct phase *phase) {
    struct phase_node *slice = parent.slice ? phase_node_look_up(model, parent.slice, phase) : NULL;
    return (struct nodes){phase_node_under(model, parent.model, phase), slice};
}

/* The nodes under which a child of `parent` is counted. Besides the model's tree of phases, each
 * kept pause has a small tree of its own, for the phases inside it. */
static inline struct nodes parent_nodes(struct model *model, struct frame *parent) {
    if (!parent)
        return (struct nodes){&model->root, NULL};
    return (struct nodes){parent->nodes.model, !parent->pause           ? parent->nodes.slice
                                               : parent->pause->is_kept ? &parent->pause->phases
                                                                        : NULL};
}

static inline void begin(const struct walk *walk, struct phase *phase, uint64_t time, bool is_new) {
    struct track *track = walk->track;
    if (track->depth == track->frame_capacity) {
        track->frame_capacity = MAX(2 * track->frame_capacity, 8);
        track->frames = g_renew(struct frame, track->frames, track->frame_capacity);
    }
    struct frame *parent = innermost(track);
    struct frame *frame = &track->frames[track->depth++];
    *frame = (struct frame){
        .phase = phase, .start = time, .counts = is_new && window_holds(walk->window, time)};
    frame->suspends_parent = phase->role == TRACE_ROLE_SUSPENSION ||
                             (parent && parent->phase->role == TRACE_ROLE_YIELDING);
    frame->nodes = parent_nodes(walk->model, parent);
    if (frame->suspends_parent) {
        frame->nodes.model = &walk->model->root;
        while (frame->nodes.slice && frame->nodes.slice->parent)
            frame->nodes.slice = frame->nodes.slice->parent;
    }
    if (phase->role == TRACE_ROLE_SUSPENSION)
        return;
    frame->nodes = nodes_under(walk->model, frame->nodes, phase);
    frame->nodes.model->count += frame->counts;
    if (frame->nodes.slice)
        frame->nodes.slice->count += frame->counts;
    if (phase->role == TRACE_ROLE_GC_SLICE || phase->role == TRACE_ROLE_GC_NURSERY) {
        walk->model->contents |= HAS_PAUSES | (phase->role == TRACE_ROLE_GC_SLICE ? HAS_CYCLES : 0);
        if (model_needs(walk->model, NEED_GC))
            frame->pause = loose_begin_pause(walk->spans, phase, time, frame->counts);
    }
}

static void keep_span(const struct walk *walk, const struct frame *frame, uint64_t end,
                      bool ended) {
    struct model *model = walk->model;
    struct span span = {frame->phase, walk->track, (uint32_t)(frame - walk->track->frames),
                        frame->start, end,         frame->attributes};
    if (frame->pause)
        loose_update_pause(walk->spans, frame->pause, end, frame->attributes, ended);
    if (model_needs(model, NEED_LANES))
        lanes_add(model, walk->track, &span, ended);
    if (ended && frame->counts && model_needs(model, NEED_LONGEST))
        phases_rank_span(model, &span);
    if (ended && model->observer && model->observer->span)
        model->observer->span(model->observer->context, &span, true);
}

/* Charges a span's nodes with the time that it ran up to `end`. `inner` is how long spans that are
 * still open inside it have kept it suspended; the result is that figure for its parent. */
static inline struct lengths charge(const struct walk *walk, struct frame *frame, uint64_t end,
                                    struct lengths inner, bool ended) {
    struct lengths wall = {end - frame->start, window_overlap(walk->window, frame->start, end)};
    struct lengths suspended = {frame->suspended.whole + inner.whole,
                                frame->suspended.clipped + inner.clipped};
    if (frame->phase->role != TRACE_ROLE_SUSPENSION) {
        uint64_t running = wall.clipped - suspended.clipped;
        phase_node_recharge(frame->nodes.model, frame->charged, running);
        if (frame->nodes.slice)
            phase_node_recharge(frame->nodes.slice, frame->charged, running);
        frame->charged = running;
        if (frame->has_lasted && wall.clipped != wall.whole && wall.clipped > 0)
            frame->nodes.model->is_self_unknown = true;
        if (ended && frame->counts)
            durations_add(frame->nodes.model->durations, wall.whole - suspended.whole);
    }
    if (walk->keeps_spans)
        keep_span(walk, frame, end, ended);
    return frame->suspends_parent ? wall : suspended;
}

static inline void end_innermost(const struct walk *walk, uint64_t time) {
    struct frame *frame = &walk->track->frames[--walk->track->depth];
    struct lengths suspended = charge(walk, frame, time, (struct lengths){0}, true);
    if (frame->attributes)
        attributes_drop(frame->attributes);
    if (walk->track->depth > 0) {
        frame[-1].suspended.whole += suspended.whole;
        frame[-1].suspended.clipped += suspended.clipped;
    }
}

static void abandon_to(const struct walk *walk, uint32_t depth, uint64_t time) {
    for (; walk->track->depth > depth; walk->model->repairs[REPAIR_NO_END]++)
        end_innermost(walk, time);
}

static struct frame *find_open(const struct track *track, const struct phase *phase) {
    for (uint32_t depth = track->depth; depth > 0; depth--)
        if (track->frames[depth - 1].phase == phase)
            return &track->frames[depth - 1];
    return NULL;
}

static void end_outer(const struct walk *walk, const struct phase *phase, uint64_t time) {
    const struct frame *frame = find_open(walk->track, phase);
    if (frame) {
        abandon_to(walk, (uint32_t)(frame - walk->track->frames) + 1, time);
        end_innermost(walk, time);
    } else {
        walk->model->repairs[REPAIR_NO_BEGIN]++;
    }
}

/* A span with no start of its own counts where its parent starts. A sum of several, which
 * --compact writes, counts where the first of them started. */
static void add_lasted(const struct walk *walk, struct phase *phase,
                       const struct trace_detail *detail, uint64_t time) {
    struct track *track = walk->track;
    struct frame *parent = innermost(track);
    bool is_sum = detail->count.known;
    uint64_t count = is_sum ? detail->count.value : 1;
    if (parent && !is_sum)
        parent->has_lasted = true;
    if (!track->lasted)
        track->lasted = g_array_new(FALSE, FALSE, sizeof(struct nodes));
    g_array_set_size(track->lasted, MIN(detail->level, track->lasted->len));
    struct nodes nodes = track->lasted->len > 0
                             ? g_array_index(track->lasted, struct nodes, track->lasted->len - 1)
                             : parent_nodes(walk->model, parent);
    nodes = nodes_under(walk->model, nodes, phase);
    g_array_append_val(track->lasted, nodes);
    if (!window_holds(walk->window, parent && !is_sum ? parent->start : time))
        return;
    if (is_sum)
        durations_add_unmeasured(nodes.model->durations, count, detail->longest);
    else
        durations_add(nodes.model->durations, detail->nanoseconds);
    for (struct phase_node *node = nodes.model; node;
         node = node == nodes.model ? nodes.slice : NULL) {
        node->count = saturating_add(node->count, count);
        phase_node_recharge(node, 0, detail->nanoseconds);
    }
}

static void add_parallel(const struct walk *walk, struct phase *phase, uint64_t nanoseconds,
                         uint64_t time) {
    if (!window_holds(walk->window, time))
        return;
    const struct frame *open = find_open(walk->track, phase);
    struct nodes nodes =
        open ? open->nodes
             : nodes_under(walk->model, parent_nodes(walk->model, innermost(walk->track)), phase);
    nodes.model->parallel = saturating_add(nodes.model->parallel, nanoseconds);
    if (nodes.slice)
        nodes.slice->parallel = saturating_add(nodes.slice->parallel, nanoseconds);
}

static void apply_detailed(const struct walk *walk, const struct trace_step *step, uint64_t time,
                           struct batch *index) {
    struct phase *phase = walk->spans->process->phases->pdata[step->detail->phase];
    struct track *track = walk->track;
    switch (step->kind) {
    case TRACE_STEP_END_OUTER:
        end_outer(walk, phase, time);
        break;
    case TRACE_STEP_THREAD_EXIT:
        abandon_to(walk, 0, time);
        free_frames(track);
        break;
    case TRACE_STEP_TOO_DEEP:
        walk->model->repairs[REPAIR_TOO_DEEP]++;
        break;
    case TRACE_STEP_LASTED:
        add_lasted(walk, phase, step->detail, time);
        break;
    case TRACE_STEP_PARALLEL:
        add_parallel(walk, phase, step->detail->nanoseconds, time);
        break;
    case TRACE_STEP_OPEN:
    case TRACE_STEP_CLOSE:
        loose_apply(walk->spans, step, time);
        break;
    case TRACE_STEP_SET_TEXT:
    case TRACE_STEP_SET_NUMBER:
    case TRACE_STEP_ADD_NUMBER:
        if (walk->keeps_spans && step->detail->span != 0) {
            loose_apply(walk->spans, step, time);
        } else if (walk->keeps_spans && track->depth > 0) {
            attributes_apply(&innermost(track)->attributes, step);
            index->attribute_depths |= UINT64_C(1) << (track->depth - 1) % 64;
        }
        break;
    default:
        break;
    }
}

/* After a fork, a batch lists open spans whose begins are not in this trace. Open them here. */
static void adopt_stack(const struct walk *walk, const struct trace_spans *batch) {
    const struct process *process = walk->spans->process;
    struct track *track = walk->track;
    uint32_t common = 0;
    while (common < track->depth && common < batch->depth &&
           track->frames[common].phase == process->phases->pdata[batch->stack[common].phase])
        common++;
    abandon_to(walk, common, track->time);
    for (; common < batch->depth; common++) {
        track->time =
            MAX(track->time, process->start + MIN(batch->stack[common].start, batch->time));
        begin(walk, process->phases->pdata[batch->stack[common].phase], track->time, false);
    }
}

static inline bool is_plain_frame(const struct frame *frame) {
    return frame->phase->role == TRACE_ROLE_PLAIN && !frame->suspends_parent &&
           frame->suspended.whole == 0 && frame->charged == 0;
}

/* Most steps begin or end a plain span that nothing suspends, in a replay that has no window and
 * keeps no spans. This takes a run of those, up to `last`, and returns the step that it stopped at.
 * It does what begin and end_innermost would, in a third of the time. */
static const struct trace_step *replay_plain_steps(const struct walk *walk,
                                                   const struct trace_step *step,
                                                   const struct trace_step *last,
                                                   struct batch *index) {
    struct track *track = walk->track;
    struct phase *const *phases = (struct phase *const *)walk->spans->process->phases->pdata;
    uint64_t start = walk->spans->process->start;
    struct frame *frames = track->frames;
    uint32_t depth = track->depth;
    uint32_t room = MIN(track->frame_capacity, TRACE_MAX_DEPTH);
    for (; step < last; step++) {
        if (step->kind == TRACE_STEP_BEGIN) {
            struct phase *phase = phases[step->phase];
            if (depth == room || phase->role != TRACE_ROLE_PLAIN ||
                (depth > 0 && frames[depth - 1].phase->role != TRACE_ROLE_PLAIN))
                break;
            struct phase_node *node = phase_node_under(
                walk->model, depth > 0 ? frames[depth - 1].nodes.model : &walk->model->root, phase);
            node->count++;
            frames[depth++] = (struct frame){phase, {node}, start + step->time, .counts = true};
            index->phases = UINT64_MAX;
        } else if (step->kind == TRACE_STEP_END_INNERMOST && depth > 0 &&
                   frames[depth - 1].counts && is_plain_frame(&frames[depth - 1])) {
            const struct frame *frame = &frames[--depth];
            uint64_t length = start + step->time - frame->start;
            phase_node_recharge(frame->nodes.model, 0, length);
            durations_add(frame->nodes.model->durations, length);
        } else {
            break;
        }
    }
    track->depth = depth;
    return step;
}

static struct walk walk_for(struct loose_spans *spans, struct track *track) {
    struct model *model = spans->model;
    return (struct walk){model, spans, track, spans->process->window,
                         model->observer ||
                             model->needs & (NEED_LANES | NEED_GC | NEED_LONGEST) & ~NEED_SPANS};
}

bool track_replay(struct loose_spans *spans, struct track *track, const struct trace_spans *batch,
                  uint64_t offset) {
    const struct walk walk = walk_for(spans, track);
    struct process *process = spans->process;
    walk.model->repairs[REPAIR_CLOCK] += batch->time < track->written_time;
    track->written_time = batch->size > 0 ? batch->steps[batch->size - 1].time : batch->time;
    adopt_stack(&walk, batch);
    uint64_t time = MAX(track->time, process->start + batch->time);
    struct batch index = {.offset = offset, .start = time};
    bool is_plain = !walk.keeps_spans && time == process->start + batch->time &&
                    walk.window.from == 0 && process->start + batch->end < walk.window.to;
    for (const struct trace_step *step = batch->steps; step < batch->steps + batch->size; step++) {
        if (is_plain)
            step = replay_plain_steps(&walk, step, batch->steps + batch->size - 1, &index);
        time = MAX(time, process->start + step->time);
        if (step->kind == TRACE_STEP_BEGIN) {
            struct phase *phase = process->phases->pdata[step->phase];
            if (track->depth == TRACE_MAX_DEPTH)
                return false;
            index.phases |= UINT64_C(1) << phase->index % 64;
            begin(&walk, phase, time, true);
        } else if (step->kind != TRACE_STEP_END_INNERMOST) {
            apply_detailed(&walk, step, time, &index);
        } else if (track->depth > 0) {
            end_innermost(&walk, time);
        } else {
            walk.model->repairs[REPAIR_NO_BEGIN]++;
        }
    }
    track->time = index.end = time;
    process->end = MAX(process->end, time);
    if (walk.model->root.first_child)
        walk.model->contents |= HAS_PHASES;
    if (index.phases != 0 || batch->depth > 0)
        walk.model->contents |= HAS_SPANS;
    if (model_needs(walk.model, NEED_ZOOM) && !track->is_merged) {
        if (!track->batches)
            track->batches = g_array_new(FALSE, FALSE, sizeof index);
        g_array_append_val(track->batches, index);
    }
    return true;
}

void track_settle(struct loose_spans *spans, struct track *track, bool finished) {
    const struct walk walk = walk_for(spans, track);
    if (finished) {
        abandon_to(&walk, 0, spans->process->end);
        free_frames(track);
    }
    struct lengths inner = {0};
    for (uint32_t depth = track->depth; depth > 0; depth--)
        inner = charge(&walk, &track->frames[depth - 1], spans->process->end, inner, false);
}
