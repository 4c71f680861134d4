#include "viewer/model/loose.h"

#include "viewer/base/hash.h"
#include "viewer/model/attributes.h"
#include "viewer/model/lanes.h"
#include "viewer/model/pause_log.h"
#include "viewer/model/phases.h"

/* Past these, a span only adds to totals and to merged lanes. */
enum { MOST_KEPT_PAUSES = 20000, MOST_KEPT_UNNESTED = 50000 };

/* A collection that begins this long before the window may still reach into it. */
#define NEAR_THE_WINDOW UINT64_C(10000000000)

/* A span lives in the model's arena if a view needs it later, and otherwise only while open. */
struct entry {
    uint64_t id;
    struct loose_span *span;
    struct loose_span passing;
    uint32_t depth; /* in the tree of phases */
    bool is_listed; /* among the model's cycles */
};

static void free_entry(gpointer data) {
    struct entry *entry = data;
    attributes_drop(entry->passing.span.attributes);
    g_free(entry);
}

void loose_init(struct loose_spans *spans, struct model *model, struct process *process) {
    *spans = (struct loose_spans){model, process,
                                  g_hash_table_new_full(hash_id, g_int64_equal, free_entry, NULL)};
}

void loose_clear(struct loose_spans *spans) {
    g_hash_table_unref(spans->by_id);
}

static struct entry *entry_for(struct loose_spans *spans, uint64_t id) {
    struct entry *entry = g_hash_table_lookup(spans->by_id, &id);
    if (!entry) {
        entry = g_new(struct entry, 1);
        *entry = (struct entry){id, &entry->passing, {.id = id, .process = spans->process}};
        g_hash_table_add(spans->by_id, entry);
    }
    return entry;
}

static struct loose_span *keep(struct model *model, struct entry *entry) {
    if (entry->span == &entry->passing) {
        entry->span = arena_allocate(&model->arena, sizeof *entry->span);
        *entry->span = entry->passing;
        entry->passing.span.attributes = NULL;
        g_ptr_array_add(model->kept_attributes, &entry->span->span);
    }
    return entry->span;
}

static void put_on_track(struct loose_spans *spans, struct span *span, enum loose_track which,
                         bool is_kept) {
    static const char *const names[][LOOSE_TRACKS] = {
        {"more GC cycles", "more GC pauses", "more unnested spans"},
        {"GC cycles", "GC pauses", "unnested spans"}};
    bool has_lanes = model_needs(spans->model, NEED_LANES);
    bool is_merged = !is_kept && has_lanes;
    struct track **track =
        &(is_merged ? spans->process->merged_tracks : spans->process->loose_tracks)[which];
    if (!*track) {
        *track = track_new(spans->model, spans->process, names[!is_merged][which]);
        (*track)->loose = is_merged ? NULL : g_ptr_array_new();
        (*track)->is_merged = is_merged;
    }
    span->track = *track;
    if (is_kept && has_lanes)
        g_ptr_array_add((*track)->loose, span);
}

/* A kept span's track is laid out again later. Any other span goes into its lanes as it ends. */
static void update_lanes(struct model *model, struct span *span, bool ended) {
    struct track *track = (struct track *)span->track;
    track->needs_packing = !track->is_merged;
    if (track->is_merged && ended)
        lanes_add_anywhere(model, track, span);
}

static bool keeps_gc(const struct loose_spans *spans, uint64_t time) {
    const struct model *model = spans->model;
    struct window window = spans->process->window;
    return model_needs(model, NEED_ALL_GC) ||
           (model_needs(model, NEED_GC) &&
            MAX(model->pauses->len, model->cycles->len) < MOST_KEPT_PAUSES &&
            time + NEAR_THE_WINDOW >= window.from && time < window.to);
}

static void open_span(struct loose_spans *spans, struct entry *entry, struct phase *phase,
                      uint64_t parent_id, uint64_t time) {
    struct model *model = spans->model;
    bool is_cycle = phase->role == TRACE_ROLE_GC_CYCLE;
    bool in_window = window_holds(spans->process->window, time);
    entry->is_listed = is_cycle && keeps_gc(spans, time);
    bool is_kept = is_cycle ? entry->is_listed
                            : model_needs(model, NEED_LANES) &&
                                  time + NEAR_THE_WINDOW >= spans->process->window.from &&
                                  model->unnested_kept < MOST_KEPT_UNNESTED;
    struct loose_span *loose = is_kept ? keep(model, entry) : entry->span;
    loose->opened = true;
    loose->span.phase = phase;
    loose->span.start = time;
    loose->span.end = MAX(loose->span.end, time);
    put_on_track(spans, &loose->span, is_cycle ? TRACK_CYCLES : TRACK_UNNESTED, is_kept);
    model->contents |= is_cycle ? HAS_CYCLES : HAS_PHASES | HAS_SPANS;
    if (entry->is_listed) {
        g_ptr_array_add(model->cycles, loose);
        spans->open_listed_cycles++;
    } else if (is_cycle) {
        model->cycles_left_out += in_window;
        model->cycles_before += time < spans->process->window.from;
    } else {
        model->unnested_kept += is_kept;
        const struct entry *parent =
            parent_id ? g_hash_table_lookup(spans->by_id, &parent_id) : NULL;
        bool nests = parent && parent->span->node && parent->depth < TRACE_MAX_DEPTH;
        entry->depth = nests ? parent->depth + 1 : 1;
        loose->node = phase_node_under(model, nests ? parent->span->node : &model->root, phase);
        loose->node->count += in_window;
    }
}

static void charge(struct model *model, struct loose_span *loose, uint64_t end, bool ended) {
    loose->span.end = MAX(end, loose->span.start);
    update_lanes(model, &loose->span, ended);
    uint64_t charged = window_overlap(loose->process->window, loose->span.start, loose->span.end);
    if (loose->node)
        phase_node_recharge(loose->node, loose->charged, charged);
    loose->charged = charged;
}

static void finish(struct model *model, struct loose_span *loose, uint64_t end) {
    charge(model, loose, end, true);
    if (window_holds(loose->process->window, loose->span.start)) {
        if (loose->node)
            durations_add(loose->node->durations, loose->span.end - loose->span.start);
        if (model_needs(model, NEED_LONGEST))
            phases_rank_span(model, &loose->span);
    }
    if (model->observer && model->observer->span)
        model->observer->span(model->observer->context, &loose->span, false);
}

/* A cycle may close inside its last slice, which then still asks for its reason. */
static void forget(struct loose_spans *spans, struct entry *entry) {
    const char *reason = attributes_text(entry->passing.span.attributes, "reason");
    if (reason && entry->passing.span.phase->role == TRACE_ROLE_GC_CYCLE &&
        model_needs(spans->model, NEED_GC)) {
        spans->last_cycle = entry->id;
        spans->last_reason = model_intern(spans->model, trace_text_of(reason));
    }
    g_hash_table_remove(spans->by_id, entry);
}

void loose_apply(struct loose_spans *spans, const struct trace_step *step, uint64_t time) {
    struct entry *entry = entry_for(spans, step->detail->span);
    if (step->kind == TRACE_STEP_OPEN && !entry->span->opened) {
        open_span(spans, entry, spans->process->phases->pdata[step->detail->phase],
                  step->detail->parent, time);
    } else if (step->kind == TRACE_STEP_CLOSE && !entry->span->closed) {
        entry->span->closed = true;
        entry->span->span.end = time;
    } else if (step->kind == TRACE_STEP_OPEN || step->kind == TRACE_STEP_CLOSE) {
        spans->model->repairs[step->kind == TRACE_STEP_OPEN ? REPAIR_NO_END : REPAIR_NO_BEGIN]++;
        return;
    } else {
        attributes_apply(&entry->span->span.attributes, step);
        return;
    }
    if (entry->span->opened && entry->span->closed) {
        finish(spans->model, entry->span, entry->span->span.end);
        spans->open_listed_cycles -= entry->is_listed;
        if (entry->span == &entry->passing)
            forget(spans, entry);
    }
}

void loose_settle(struct loose_spans *spans, bool finished) {
    FOR_EACH_ENTRY (known, spans->by_id) {
        struct loose_span *loose = ((struct entry *)known.key)->span;
        if (loose->opened == loose->closed)
            continue;
        if (finished)
            spans->model->repairs[loose->opened ? REPAIR_NO_END : REPAIR_NO_BEGIN]++;
        if (loose->opened && finished)
            finish(spans->model, loose, spans->process->end);
        else if (loose->opened)
            charge(spans->model, loose, spans->process->end, false);
    }
    if (finished)
        g_hash_table_remove_all(spans->by_id);
}

/* A cycle that is listed has all its slices kept, so that its row is whole. */
struct pause *loose_begin_pause(struct loose_spans *spans, const struct phase *phase,
                                uint64_t start, bool counts) {
    bool is_kept = keeps_gc(spans, start) ||
                   (spans->open_listed_cycles > 0 && phase->role == TRACE_ROLE_GC_SLICE);
    struct pause *pause =
        is_kept ? arena_allocate(&spans->model->arena, sizeof *pause) : g_new(struct pause, 1);
    *pause = (struct pause){.span = {.phase = phase, .start = start, .end = start},
                            .counts = counts,
                            .is_kept = is_kept};
    put_on_track(spans, &pause->span, TRACK_PAUSES, is_kept);
    if (is_kept) {
        g_ptr_array_add(spans->model->pauses, pause);
        g_ptr_array_add(spans->model->kept_attributes, &pause->span);
    }
    return pause;
}

static void log_pause(struct loose_spans *spans, struct pause *pause, uint64_t cycle) {
    const struct entry *entry = g_hash_table_lookup(spans->by_id, &cycle);
    pause->cycle = entry ? entry->span : NULL;
    struct pause_facts facts = pause_facts_of(pause);
    facts.reason = facts.reason ? model_intern(spans->model, trace_text_of(facts.reason))
                   : cycle == spans->last_cycle ? spans->last_reason
                                                : NULL;
    if (pause_is_in_window(&facts))
        pause_log_add(spans->model->pause_log, &facts);
}

void loose_update_pause(struct loose_spans *spans, struct pause *pause, uint64_t end,
                        GArray *attributes, bool ended) {
    const struct attribute *named = attributes_find(attributes, "cycle");
    uint64_t cycle = named ? (uint64_t)named->number : 0;
    pause->span.end = end;
    update_lanes(spans->model, &pause->span, ended);
    if (pause->is_kept) {
        pause->span.attributes =
            pause->span.attributes ? pause->span.attributes : attributes_share(attributes);
        pause->cycle = cycle != 0 ? keep(spans->model, entry_for(spans, cycle)) : pause->cycle;
    } else if (ended) {
        pause->span.attributes = attributes;
        log_pause(spans, pause, cycle);
        loose_drop_pause(pause);
    }
}

void loose_drop_pause(struct pause *pause) {
    if (pause && !pause->is_kept)
        g_free(pause);
}

void loose_arrange(struct model *model) {
    g_ptr_array_sort(model->cycles, spans_by_start);
    g_ptr_array_sort(model->pauses, spans_by_start);
    pause_log_arrange(model->pause_log);
    for (guint i = 0; i < model->tracks->len; i++) {
        struct track *track = model->tracks->pdata[i];
        if (track->needs_packing)
            lanes_pack(track);
    }
}
