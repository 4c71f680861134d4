#include "viewer/model/threads.h"

#include "viewer/model/lanes.h"

enum { MOST_OWN_TRACKS = 10000, MOST_IDLE_TRACKS = 64 };

static void free_thread(gpointer data) {
    struct thread *thread = data;
    if (thread && thread->track)
        thread->track->guest = NULL;
    g_free(thread);
}

void threads_init(struct threads *threads, struct loose_spans *spans) {
    *threads = (struct threads){spans, g_ptr_array_new_with_free_func(free_thread),
                                g_ptr_array_new(), g_ptr_array_new()};
}

void threads_clear(struct threads *threads) {
    g_ptr_array_unref(threads->by_ref);
    g_ptr_array_unref(threads->idle);
    g_ptr_array_unref(threads->tracks);
}

static struct track *add_track(struct threads *threads, const char *name) {
    struct track *track = track_new(threads->spans->model, threads->spans->process, name);
    g_ptr_array_add(threads->tracks, track);
    return track;
}

/* An export names every thread, so when there is an observer no threads are merged into one
 * track. */
void threads_define(struct threads *threads, uint32_t ref, const struct trace_thread *defined) {
    struct model *model = threads->spans->model;
    g_ptr_array_set_size(threads->by_ref, (gint)MAX(threads->by_ref->len, ref + 1));
    g_autofree char *name = g_utf8_make_valid(defined->name.data, (gssize)defined->name.size);
    bool is_new = !threads->by_ref->pdata[ref];
    struct thread *thread =
        g_realloc(threads->by_ref->pdata[ref], sizeof *thread + strlen(name) + 1);
    threads->by_ref->pdata[ref] = thread;
    if (is_new)
        *thread = (struct thread){.track = model->tracks->len < MOST_OWN_TRACKS || model->observer
                                               ? add_track(threads, "")
                                               : NULL};
    thread->id = defined->id;
    memcpy(thread->name, name, strlen(name) + 1);
    if (thread->track && thread->track->is_merged) {
        thread->track->guest = thread;
    } else if (thread->track) {
        thread->track->name = model_intern(model, defined->name);
        thread->track->id = defined->id;
    }
}

/* A track's lanes are in order of time, so the best is one whose spans have all ended by now. */
static void borrow(struct threads *threads, struct thread *thread, uint64_t time) {
    GPtrArray *idle = threads->idle;
    guint position = 0;
    while (position < MIN(idle->len, MOST_IDLE_TRACKS) &&
           ((const struct track *)idle->pdata[position])->time > time)
        position++;
    bool is_new = position == idle->len && idle->len < MOST_IDLE_TRACKS;
    struct track *track = is_new ? add_track(threads, "later threads")
                                 : g_ptr_array_steal_index_fast(idle, MIN(position, idle->len - 1));
    track->is_merged = true;
    track->guest = thread;
    track->written_time = thread->time;
    track->time = threads->spans->process->start + thread->time;
    thread->track = track;
}

bool threads_replay(struct threads *threads, const struct trace_spans *batch, uint64_t offset) {
    if (!threads->by_ref->pdata[batch->thread])
        threads_define(threads, batch->thread, &(struct trace_thread){0, trace_text_of("")});
    struct thread *thread = threads->by_ref->pdata[batch->thread];
    if (!thread->track)
        borrow(threads, thread, threads->spans->process->start + batch->time);
    struct track *track = thread->track;
    if (!track_replay(threads->spans, track, batch, offset))
        return false;
    if (!track->is_merged || track->depth > 0)
        return true;
    thread->time = track->time - threads->spans->process->start;
    thread->track = NULL;
    track->guest = NULL;
    g_ptr_array_add(threads->idle, track);
    if (batch->size > 0 && batch->steps[batch->size - 1].kind == TRACE_STEP_THREAD_EXIT)
        g_clear_pointer(&threads->by_ref->pdata[batch->thread], g_free);
    return true;
}

void threads_settle(struct threads *threads, bool finished) {
    for (guint i = 0; i < threads->tracks->len; i++)
        track_settle(threads->spans, threads->tracks->pdata[i], finished);
}
