#include "recorder/vms/ruby/threads.h"

#include <pthread.h>
#include <ruby/thread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "jitstat.h"
#include "recorder/vms/ruby/methods.h"

enum { MOST_THREADS = 32 * 1024 };

/* An entry is taken by setting its thread. Entries are reused and never freed, so a stale pointer
 * to one does no harm. */
static struct entry {
    const struct thread *_Atomic thread;
    _Atomic int32_t id; /* of the native thread that ran it last, unless that has moved on */
    _Atomic enum thread_state state;
} entries[MOST_THREADS];
static atomic_size_t used;

static __thread struct {
    int32_t id;
    struct entry *latest;
} native __attribute__((tls_model("initial-exec")));

static rb_internal_thread_event_hook_t *hook;
static const void *first_ractor;
static atomic_bool are_shared;

static int32_t own_id(void) {
    return native.id ? native.id : (native.id = gettid());
}

static struct entry *entry_of(const struct thread *thread) {
    if (native.latest && native.latest->thread == thread)
        return native.latest;
    for (struct entry *entry = entries, *end = entries + used; entry < end; entry++)
        if (entry->thread == thread)
            return entry;
    return NULL;
}

static struct entry *add_entry(const struct thread *thread) {
    for (size_t index = 0; index < MOST_THREADS; index++) {
        const struct thread *nobody = NULL;
        if (entries[index].thread ||
            !atomic_compare_exchange_strong(&entries[index].thread, &nobody, thread))
            continue;
        for (size_t seen = used; seen <= index;)
            atomic_compare_exchange_weak(&used, &seen, index + 1);
        return &entries[index];
    }
    return NULL;
}

static void clear(struct entry *entry) {
    entry->id = 0;
    entry->thread = NULL;
}

static void resume(struct entry *entry) {
    int32_t id = own_id();
    if (native.latest && native.latest != entry)
        atomic_compare_exchange_strong(&native.latest->id, &(int32_t){id}, 0);
    native.latest = entry;
    entry->id = id;
    entry->state = HOLDS_GVL;
}

/* RESUMED comes on the native thread that will run the Ruby one. READY may come on any. */
static void on_event(rb_event_flag_t event, const rb_internal_thread_event_data_t *data,
                     void *unused) {
    (void)unused;
    const struct thread *thread = RTYPEDDATA_GET_DATA(data->thread);
    if (event == RUBY_INTERNAL_THREAD_EVENT_STARTED && thread->ractor != first_ractor) {
        are_shared = true;
        methods_note_ractor();
    }
    struct entry *entry = event == RUBY_INTERNAL_THREAD_EVENT_STARTED ? NULL : entry_of(thread);
    if (event == RUBY_INTERNAL_THREAD_EVENT_RESUMED && (entry || (entry = add_entry(thread)))) {
        resume(entry);
    } else if (entry && event == RUBY_INTERNAL_THREAD_EVENT_EXITED) {
        clear(entry);
    } else if (entry && event == RUBY_INTERNAL_THREAD_EVENT_READY) {
        entry->state = WANTS_GVL;
        if (entry != native.latest)
            jitstat_wait_changed(entry->id);
    } else if (entry) {
        entry->state = GAVE_UP_GVL;
    }
}

static void keep_only_own_thread(void) {
    native.id = 0;
    for (struct entry *entry = entries; entry < entries + used; entry++)
        if (entry != native.latest)
            clear(entry);
    if (native.latest)
        native.latest->id = own_id();
}

/* The other threads cannot run meanwhile, since nothing here lets go of the GVL. */
static void add_living_threads(void) {
    VALUE list = rb_funcall(rb_cThread, rb_intern("list"), 0);
    for (long i = 0; i < RARRAY_LEN(list); i++) {
        VALUE id = rb_funcall(RARRAY_AREF(list, i), rb_intern("native_thread_id"), 0);
        const struct thread *thread = RTYPEDDATA_GET_DATA(RARRAY_AREF(list, i));
        struct entry *entry = RB_FIXNUM_P(id) && !entry_of(thread) ? add_entry(thread) : NULL;
        if (entry) {
            entry->state = GAVE_UP_GVL;
            entry->id = RB_FIX2INT(id);
        }
    }
    struct entry *own = entry_of(current_thread());
    if (own || (own = add_entry(current_thread())))
        resume(own);
}

void threads_follow(void) {
    const char *many_to_many = getenv("RUBY_MN_THREADS");
    if (!first_ractor)
        pthread_atfork(NULL, NULL, keep_only_own_thread);
    first_ractor = current_thread()->ractor;
    if (rb_funcall(rb_path2class("Ractor"), rb_intern("count"), 0) != RB_INT2FIX(1)) {
        are_shared = true;
        methods_note_ractor();
    }
    are_shared |= many_to_many && strtol(many_to_many, NULL, 10) != 0;
    hook = rb_internal_thread_add_event_hook(on_event, RUBY_INTERNAL_THREAD_EVENT_MASK, NULL);
    add_living_threads();
}

void threads_stop_following(void) {
    rb_internal_thread_remove_event_hook(hook);
    for (struct entry *entry = entries; entry < entries + used; entry++)
        clear(entry);
}

static struct found_thread read_entry(const struct entry *entry) {
    const struct thread *thread = entry ? entry->thread : NULL;
    const struct context *context = thread ? thread->context : NULL;
    return context && context->stack && context->frame
               ? (struct found_thread){context, entry->state}
               : (struct found_thread){0};
}

static const struct entry *entry_on(int32_t id) {
    for (const struct entry *entry = entries, *end = entries + used; entry < end; entry++)
        if (entry->id == id)
            return entry;
    return NULL;
}

struct found_thread threads_find(int32_t id) {
    return read_entry(entry_on(id));
}

/* A shared Ruby thread that has given up the GVL may go on elsewhere at any moment. */
const struct context *threads_own_context(void) {
    struct found_thread found = read_entry(
        native.latest && native.latest->id == own_id() ? native.latest : entry_on(own_id()));
    return found.state == HOLDS_GVL || !are_shared ? found.context : NULL;
}

bool threads_are_shared(void) {
    return are_shared;
}
