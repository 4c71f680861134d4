#include "viewer/model/loose.h"

#include "viewer/model/attributes.h"
#include "viewer/model/lanes.h"
#include "viewer/model/phases.h"
#include "viewer/model/tracks.h"

/* A span lives in the model's arena if a view needs it later, and otherwise only while open. */
struct entry {
    uint64_t id;
    struct loose_span *span;
    struct loose_span passing;
};

static guint hash_id(gconstpointer id) {
    return (guint)(*(const uint64_t *)id * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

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

static void place(struct loose_spans *spans, struct span *span, enum loose_track which) {
    static const char *const names[LOOSE_TRACKS] = {"GC cycles", "GC pauses", "unnested spans"};
    struct track **track = &spans->process->loose_tracks[which];
    if (!*track) {
        *track = track_new(spans->model, spans->process, names[which]);
        (*track)->loose = g_ptr_array_new();
    }
    span->track = *track;
    if (spans->model->needs & NEED_LANES)
        g_ptr_array_add((*track)->loose, span);
    (*track)->needs_packing = true;
}

static void open_span(struct loose_spans *spans, struct entry *entry, struct phase *phase,
                      uint64_t time) {
    struct model *model = spans->model;
    bool is_cycle = phase->role == TRACE_ROLE_GC_CYCLE;
    bool listed = is_cycle && model->needs & NEED_GC;
    struct loose_span *loose =
        listed || model->needs & NEED_LANES ? keep(model, entry) : entry->span;
    loose->opened = true;
    loose->span.phase = phase;
    loose->span.start = time;
    loose->span.end = MAX(loose->span.end, time);
    place(spans, &loose->span, is_cycle ? TRACK_CYCLES : TRACK_UNNESTED);
    model->contents |= is_cycle ? HAS_CYCLES : HAS_PHASES | HAS_SPANS;
    if (listed)
        g_ptr_array_add(model->cycles, loose);
    if (!is_cycle) {
        loose->node = phase_node_under(model, &model->root, phase);
        loose->node->count += window_holds(spans->process->window, time);
    }
}

static void charge(struct loose_span *loose, uint64_t end) {
    loose->span.end = MAX(end, loose->span.start);
    ((struct track *)loose->span.track)->needs_packing = true;
    uint64_t charged = window_overlap(loose->process->window, loose->span.start, loose->span.end);
    if (loose->node)
        phase_node_recharge(loose->node, loose->charged, charged);
    loose->charged = charged;
}

static void finish(struct model *model, struct loose_span *loose, uint64_t end) {
    charge(loose, end);
    if (window_holds(loose->process->window, loose->span.start)) {
        if (loose->node)
            durations_add(loose->node->durations, loose->span.end - loose->span.start);
        if (model->needs & NEED_LONGEST)
            phases_rank_span(model, &loose->span);
    }
    if (model->observer && model->observer->span)
        model->observer->span(model->observer->context, &loose->span, false);
}

void loose_apply(struct loose_spans *spans, const struct trace_step *step, uint64_t time) {
    struct entry *entry = entry_for(spans, step->detail->span);
    if (step->kind == TRACE_STEP_OPEN && !entry->span->opened) {
        open_span(spans, entry, spans->process->phases->pdata[step->detail->phase], time);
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
        if (entry->span == &entry->passing)
            g_hash_table_remove(spans->by_id, entry);
    }
}

void loose_settle(struct loose_spans *spans, bool finished) {
    GHashTableIter iterator;
    gpointer key = NULL;
    g_hash_table_iter_init(&iterator, spans->by_id);
    while (g_hash_table_iter_next(&iterator, &key, NULL)) {
        struct loose_span *loose = ((struct entry *)key)->span;
        if (loose->opened == loose->closed)
            continue;
        if (finished)
            spans->model->repairs[loose->opened ? REPAIR_NO_END : REPAIR_NO_BEGIN]++;
        if (loose->opened && finished)
            finish(spans->model, loose, spans->process->end);
        else if (loose->opened)
            charge(loose, spans->process->end);
    }
    if (finished)
        g_hash_table_remove_all(spans->by_id);
}

struct pause *loose_begin_pause(struct loose_spans *spans, const struct phase *phase,
                                uint64_t start, bool counts) {
    struct pause *pause = arena_allocate(&spans->model->arena, sizeof *pause);
    *pause =
        (struct pause){.span = {.phase = phase, .start = start, .end = start}, .counts = counts};
    place(spans, &pause->span, TRACK_PAUSES);
    g_ptr_array_add(spans->model->pauses, pause);
    g_ptr_array_add(spans->model->kept_attributes, &pause->span);
    return pause;
}

void loose_update_pause(struct loose_spans *spans, struct pause *pause, uint64_t end,
                        GArray *attributes) {
    pause->span.end = end;
    spans->process->loose_tracks[TRACK_PAUSES]->needs_packing = true;
    if (!pause->span.attributes)
        pause->span.attributes = attributes_share(attributes);
    const struct attribute *cycle = attributes_find(attributes, "cycle");
    if (cycle && cycle->number != 0)
        pause->cycle = keep(spans->model, entry_for(spans, (uint64_t)cycle->number));
}

void loose_arrange(struct model *model) {
    g_ptr_array_sort(model->cycles, spans_by_start);
    g_ptr_array_sort(model->pauses, spans_by_start);
    for (guint i = 0; i < model->tracks->len; i++) {
        struct track *track = model->tracks->pdata[i];
        if (track->needs_packing)
            lanes_pack(track);
    }
}
