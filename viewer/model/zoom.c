#include "viewer/model/zoom.h"

#include "viewer/base/order.h"
#include "viewer/model/attributes.h"
#include "viewer/model/batches.h"
#include "viewer/model/lanes.h"

/* Until a stretch would cover this many columns, it is drawn without reading its spans. */
enum { COLUMNS_TO_A_GRAIN = 3 };

static void paint(const struct canvas *canvas, uint32_t depth, const struct stretch *stretch) {
    uint64_t to = canvas->from + canvas->step * (uint64_t)canvas->columns;
    uint64_t last = MAX(stretch->end, stretch->start + 1) - 1;
    if (depth - canvas->first_depth >= canvas->lanes || stretch->start >= to || last < canvas->from)
        return;
    struct slot *slots = canvas->slots + (size_t)(depth - canvas->first_depth) * canvas->columns;
    uint64_t length = stretch->end - stretch->start;
    uint64_t column = (MAX(stretch->start, canvas->from) - canvas->from) / canvas->step;
    for (uint64_t left = canvas->from + column * canvas->step; left <= last && left < to;
         left += canvas->step, column++) {
        struct slot *slot = &slots[column];
        uint64_t overlap = window_overlap((struct window){left, left + canvas->step},
                                          stretch->start, stretch->end);
        slot->busy += overlap == length
                          ? stretch->busy
                          : (uint64_t)((double)stretch->busy * (double)overlap / (double)length);
        /* A long span that covers under half of a column leaves it to any other span there. */
        bool grazes = length >= canvas->step && 2 * overlap < canvas->step;
        if (!slot->phase || (!grazes && (slot->grazes || stretch->longest > slot->longest)))
            *slot = (struct slot){stretch->phase,
                                  stretch->start,
                                  stretch->longest,
                                  slot->busy,
                                  stretch->count == 1 && length >= canvas->step,
                                  grazes};
    }
}

struct painter {
    const struct canvas *canvas;
    uint64_t grain;
};

static void paint_if_short(void *context, const struct span *span) {
    const struct painter *painter = context;
    uint64_t length = span->end - span->start;
    if (length <= painter->grain)
        paint(painter->canvas, span->depth,
              &(struct stretch){span->start, span->end, length, length, span->phase, 1, false,
                                false});
}

static void visit_ends(const struct track *track, struct window window,
                       const struct batch_visitor *visitor) {
    struct batch_reader *reader = batch_reader_new(track);
    guint count = batch_count(track);
    for (guint i = MIN(batch_first_reaching(track, window.from), MAX(count, 1) - 1);
         i < count && batch_at(track, i)->start <= window.to; i++)
        batch_visit(reader, i, visitor);
    batch_reader_free(reader);
}

void zoom_paint(const struct model *model, const struct track *track, const struct canvas *canvas) {
    uint64_t to = canvas->from + canvas->step * (uint64_t)canvas->columns;
    bool reads_spans = track->batches && canvas->step < model->grain / COLUMNS_TO_A_GRAIN;
    memset(canvas->slots, 0, sizeof *canvas->slots * canvas->lanes * (size_t)canvas->columns);
    for (uint32_t depth = canvas->first_depth; depth < canvas->first_depth + canvas->lanes;
         depth++) {
        const struct lane *lane = track->lanes->pdata[depth];
        for (guint i = lane_first_reaching(lane, canvas->from); i < lane->stretches->len; i++) {
            const struct stretch *stretch = &g_array_index(lane->stretches, struct stretch, i);
            if (stretch->start >= to)
                break;
            if (!reads_spans || stretch->longest > model->grain)
                paint(canvas, depth, stretch);
        }
        if (lane->open.count > 0)
            paint(canvas, depth, &lane->open);
    }
    if (reads_spans)
        visit_ends(track, (struct window){canvas->from, to + model->grain},
                   &(struct batch_visitor){&(struct painter){canvas, model->grain},
                                           .ended = paint_if_short});
}

static bool touches(struct window window, uint64_t start, uint64_t end) {
    return window_holds(window, start) || window_overlap(window, start, end) > 0;
}

struct search {
    struct window window;
    struct span best;
};

static void keep_if_longest(void *context, const struct span *span) {
    struct search *search = context;
    if (span->depth == search->best.depth && touches(search->window, span->start, span->end) &&
        (!search->best.phase || span->end - span->start > search->best.end - search->best.start))
        search->best = *span;
}

static struct span longest_in(const struct track *track, uint32_t depth, struct window window) {
    const struct lane *lane = track->lanes->pdata[depth];
    struct search search = {window, {.track = track, .depth = depth}};
    const struct stretch *best =
        lane->open.count > 0 && touches(window, lane->open.start, lane->open.end) ? &lane->open
                                                                                  : NULL;
    for (guint i = lane_first_reaching(lane, window.from); i < lane->stretches->len; i++) {
        const struct stretch *stretch = &g_array_index(lane->stretches, struct stretch, i);
        if (stretch->start >= window.to)
            break;
        bool ends_on_edge = stretch->count > 1 && stretch->end == window.from;
        if ((ends_on_edge || touches(window, stretch->start, stretch->end)) &&
            (!best || stretch->longest > best->longest))
            best = stretch;
    }
    if (best && best->count == 1)
        return (struct span){best->phase, track, depth, best->start, best->end, NULL};
    if (best)
        visit_ends(track, (struct window){best->start, best->end},
                   &(struct batch_visitor){&search, .ended = keep_if_longest});
    return search.best;
}

struct span zoom_span_at(const struct track *track, uint32_t depth, uint64_t time,
                         struct window around) {
    struct span exact = longest_in(track, depth, (struct window){time, time + 1});
    if (exact.phase && (exact.start == time || exact.end - exact.start >= around.to - around.from))
        return exact;
    return longest_in(track, depth, around);
}

/* The index of the first loose span that starts at or after `time`. */
static guint first_loose_from(const struct track *track, uint64_t time) {
    FIND_FIRST(first, track->loose->len,
               ((const struct span *)track->loose->pdata[first])->start < time);
    return first;
}

static bool is_same(const struct span *left, const struct span *right) {
    return left->phase == right->phase && left->depth == right->depth &&
           left->start == right->start;
}

static void take_attribute(void *context, const struct span *span, const struct trace_step *step) {
    struct span *wanted = context;
    if (is_same(span, wanted))
        attributes_apply(&wanted->attributes, step);
}

GArray *zoom_attributes(const struct span *span) {
    const struct track *track = span->track;
    for (guint i = track->loose ? first_loose_from(track, span->start) : 0;
         track->loose && i < track->loose->len; i++)
        if (is_same(track->loose->pdata[i], span))
            return attributes_share(((const struct span *)track->loose->pdata[i])->attributes);
    struct span wanted = *span;
    wanted.attributes = NULL;
    struct batch_reader *reader = batch_reader_new(track);
    for (guint i = batch_first_reaching(track, span->start);
         i < batch_count(track) && batch_at(track, i)->start <= span->end; i++)
        if (batch_at(track, i)->attribute_depths >> span->depth % 64 & 1)
            batch_visit(reader, i, &(struct batch_visitor){&wanted, .attribute = take_attribute});
    batch_reader_free(reader);
    return wanted.attributes;
}

struct hunt {
    const struct phase *phase;
    uint64_t time;
    bool forwards;
    struct span best;
};

static bool could_be_nearer(const struct hunt *hunt, uint64_t time) {
    return !hunt->best.phase ||
           (hunt->forwards ? time < hunt->best.start : time > hunt->best.start);
}

static void keep_if_nearer(void *context, const struct span *span) {
    struct hunt *hunt = context;
    if (span->phase == hunt->phase && could_be_nearer(hunt, span->start) &&
        (hunt->forwards ? span->start > hunt->time : span->start < hunt->time))
        hunt->best = *span;
}

/* In these two, an index that steps back past 0 wraps, and so ends the loop. */
static void hunt_loose(struct hunt *hunt, const struct track *track) {
    for (guint i = first_loose_from(track, hunt->time) - !hunt->forwards;
         i < track->loose->len &&
         could_be_nearer(hunt, ((struct span *)track->loose->pdata[i])->start);
         i += hunt->forwards ? 1 : G_MAXUINT)
        keep_if_nearer(hunt, track->loose->pdata[i]);
}

static void hunt_batches(struct hunt *hunt, const struct track *track) {
    struct batch_reader *reader = batch_reader_new(track);
    guint count = batch_count(track);
    for (guint i = MIN(batch_first_reaching(track, hunt->time), count - 1);
         i < count && could_be_nearer(hunt, hunt->forwards ? batch_at(track, i)->start
                                                           : batch_at(track, i)->end);
         i += hunt->forwards ? 1 : G_MAXUINT)
        if (batch_at(track, i)->phases >> hunt->phase->index % 64 & 1)
            batch_visit(reader, i, &(struct batch_visitor){hunt, .begun = keep_if_nearer});
    batch_reader_free(reader);
}

struct span zoom_neighbour(const struct model *model, const struct phase *phase, uint64_t time,
                           bool forwards) {
    struct hunt hunt = {phase, time, forwards, {0}};
    for (guint i = 0; i < model->tracks->len; i++) {
        const struct track *track = model->tracks->pdata[i];
        if (!track->loose)
            hunt_batches(&hunt, track);
        else if (track != track->process->loose_tracks[TRACK_PAUSES])
            hunt_loose(&hunt, track);
    }
    hunt.best.attributes = NULL;
    return hunt.best;
}
