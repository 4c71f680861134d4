/* V8's own samples, in a log that was made with --prof.
 *
 * A tick has the address that was running, V8's state, and the return addresses on the stack. Two
 * things that it does not say are worked out from the ticks around it, so each waits in a queue.
 *
 * Waiting. V8 ticks by the wall clock. A thread that stays at one instruction of libc is blocked in
 * a system call, and those ticks are not CPU time.
 *
 * Hidden functions. Most builtins make no frame, and then the function that called one is missing
 * from the stack: it starts at that function's own caller. Other ticks show what is called from
 * there, and the time goes to that function. For the builtin of a megamorphic cache, it goes to the
 * function's megamorphic sites in turn. */
#include "viewer/vms/v8/ticks.h"

#include "viewer/vms/v8/caches.h"

enum { QUEUED = 8 * 1024, BLOCKED_TICKS = 8, MOST_FRAMES = 256, DEFAULT_INTERVAL = 1000 * 1000 };

struct tick {
    uint64_t time;
    uint64_t nanoseconds;
    struct frame frame;
    enum tier tier;
    bool is_idle;
    bool is_cut;
    const char *native; /* the builtin or regular expression that was running, if it has a name */

    /* For a tick in a builtin. */
    bool may_hide_function;
    enum access serves;
    uint64_t call;       /* identifies the innermost call on the stack */
    struct code *callee; /* what that last ran, if any tick has shown it */
};

struct ticks {
    uint64_t interval;
    uint64_t last_time;
    uint64_t last_address;
    uint64_t repeats; /* of that address, in libc */
    uint64_t read;
    uint64_t written;
    uint64_t turn;
    GHashTable *callees; /* by call */
    GArray *spots;
    struct tick queue[QUEUED];
};

struct ticks *ticks_new(void) {
    struct ticks *ticks = g_new0(struct ticks, 1);
    ticks->interval = DEFAULT_INTERVAL;
    ticks->callees = number_table_new(NULL);
    ticks->spots = g_array_new(false, false, sizeof(struct spot));
    return ticks;
}

void ticks_free(struct ticks *ticks) {
    g_hash_table_unref(ticks->callees);
    g_array_unref(ticks->spots);
    g_free(ticks);
}

void ticks_set_interval(struct ticks *ticks, uint64_t nanoseconds) {
    ticks->interval = nanoseconds;
}

static void find_hidden_function(struct isolate *isolate, struct tick *tick) {
    struct ticks *ticks = isolate->ticks;
    struct code *callee =
        tick->callee ? tick->callee : g_hash_table_lookup(ticks->callees, number_key(tick->call));
    if (!callee)
        return;
    struct spot spot = callee->somewhere;
    if (tick->serves != ACCESS_NONE) {
        find_megamorphic(callee, tick->serves, g_array_set_size(ticks->spots, 0));
        if (ticks->spots->len == 0)
            return;
        spot = g_array_index(ticks->spots, struct spot, ticks->turn++ % ticks->spots->len);
    }
    tick->frame = spot_frame(isolate->code, isolate->output, callee, &spot,
                             frame_stack(isolate->output, tick->frame));
}

static void write_oldest(struct isolate *isolate) {
    struct tick *tick = &isolate->ticks->queue[isolate->ticks->written++ % QUEUED];
    if (tick->is_idle) {
        struct trace_cell idle = {TRACE_CELL_COUNTER, .name = trace_text_of("idle ticks")};
        output_add(isolate->output, tick->time, &idle, 1);
        return;
    }
    if (tick->tier == TIER_LOGGING) {
        output_add_time(isolate->output, tick->time, TRACE_CELL_RECORDER_TIME, V8_LOGGING,
                        tick->nanoseconds);
        return;
    }
    if (tick->may_hide_function)
        find_hidden_function(isolate, tick);
    if (tick->native)
        tick->frame =
            (struct frame){output_native_site(isolate->output, trace_text_of(tick->native)),
                           frame_stack(isolate->output, tick->frame)};
    struct trace_cell stack = {.flags = tick->is_cut ? TRACE_OTHER : 0,
                               .owner = tick->frame.site,
                               .context = isolate->tiers[tick->tier],
                               .subject = tick->frame.callers};
    output_sample(isolate->output, tick->time, stack, tick->nanoseconds);
}

void write_remaining_ticks(struct isolate *isolate) {
    while (isolate->ticks->written < isolate->ticks->read)
        write_oldest(isolate);
}

/* A gap much longer than the interval is time in which the thread did not run. */
static void weigh(struct ticks *ticks, struct tick *tick) {
    uint64_t gap = tick->time - ticks->last_time;
    tick->nanoseconds = gap > 0 && gap <= 2 * ticks->interval ? gap : ticks->interval;
    ticks->last_time = tick->time;
}

static void notice_blocking(struct ticks *ticks, uint64_t address, bool may_block) {
    ticks->repeats = !may_block ? 0 : address == ticks->last_address ? ticks->repeats + 1 : 1;
    ticks->last_address = address;
    for (uint64_t back = 1; ticks->repeats >= BLOCKED_TICKS && back <= BLOCKED_TICKS; back++)
        ticks->queue[(ticks->read - back) % QUEUED].is_idle = true;
}

/* A frame that runs a function. */
struct caller {
    struct location location;
    uint64_t address;
    bool through_builtin; /* the function inside it was called by a builtin, such as forEach */
};

/* Puts one more function inside the tick's frame, and learns that the call there runs it. */
static void enter(struct isolate *isolate, struct tick *tick, struct caller caller) {
    struct location at = caller.location;
    g_hash_table_insert(isolate->ticks->callees, number_key(tick->call), at.code);
    tick->frame = spot_frame(isolate->code, isolate->output, at.code, at.spot,
                             frame_stack(isolate->output, tick->frame));
    /* A site is the same in every tier, but code with no positions has only its addresses. */
    bool has_position = at.spot->position != NO_POSITION;
    tick->call = (has_position ? tick->frame.site : caller.address) << 1 | caller.through_builtin;
}

/* Sets the tick's frame to the innermost function on its stack. Returns that function's code. */
static const struct code *read_stack(struct isolate *isolate, struct trace_text fields,
                                     struct tick *tick) {
    struct caller callers[MOST_FRAMES];
    int depth = 0;
    size_t count = 0;
    bool through_builtin = false;
    for (uint64_t address = 0; fields.size > 0 && depth < MOST_FRAMES;) {
        if (!take_address(&fields, &address)) /* such as "overflow", for ticks that V8 dropped */
            continue;
        struct location at = code_locate(isolate->code, address, true);
        if (at.spot)
            callers[depth++] = (struct caller){at, address, through_builtin};
        through_builtin = !at.spot;
        tick->is_cut = ++count >= MOST_FRAMES - 1; /* V8 keeps 255 */
    }
    for (int i = depth; i-- > 0;)
        enter(isolate, tick, callers[i]);
    return depth > 0 ? callers[0].location.code : NULL;
}

bool read_tick(struct isolate *isolate, struct trace_text fields) {
    struct ticks *ticks = isolate->ticks;
    struct tick tick = {0};
    uint64_t address = 0;
    uint64_t state = 0;
    if (!take_address(&fields, &address) || !take_time(isolate, &fields, &tick.time))
        return false;
    take_field(&fields);
    take_field(&fields);
    if (!take_decimal(&fields, &state))
        return false;
    struct location top = code_locate(isolate->code, address, false);
    tick.tier = tier_of(state, top.code);
    tick.is_idle =
        state == STATE_ATOMICS_WAIT || state == STATE_IDLE || state == STATE_IDLE_EXTERNAL;
    tick.native = top.code ? code_name(top.code) : NULL;
    weigh(ticks, &tick);
    const struct code *caller = tick.is_idle ? NULL : read_stack(isolate, fields, &tick);
    if (top.spot && !tick.is_idle) {
        enter(isolate, &tick, (struct caller){.location = top});
    } else if (top.code && tick.tier == TIER_BUILTIN) {
        tick.serves = top.code->serves;
        tick.callee = g_hash_table_lookup(ticks->callees, number_key(tick.call));
        /* The interpreter's own frame is never hidden. */
        tick.may_hide_function =
            !(caller && caller->kind == CODE_BYTECODE &&
              site_is_megamorphic(isolate->caches, tick.frame.site, tick.serves));
    }
    if (ticks->read - ticks->written == QUEUED)
        write_oldest(isolate);
    ticks->queue[ticks->read++ % QUEUED] = tick;
    notice_blocking(ticks, address,
                    top.code && top.code->kind == CODE_C_LIBRARY && state != STATE_GC);
    isolate->totals->ticks++;
    return true;
}
