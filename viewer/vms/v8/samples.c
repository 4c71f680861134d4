/* The kernel ticks a few hundred times a second, and a sample is taken at each tick that finds the
 * thread running. Short bursts of work are therefore hit as often as their length deserves. A
 * sample weighs the ticks that it stands for, and each block of samples is scaled to the exact CPU
 * time that the thread used during it. Blocks are short: on a shared core, a stretch of work can
 * fall in step with the ticks, and its error must not spread to other work. */
#include "viewer/vms/v8/samples.h"

#include "viewer/vms/v8/caches.h"
#include "viewer/vms/v8/causes.h"
#include "viewer/vms/v8/companion/records.h"
#include "viewer/vms/v8/natives.h"

/* A block ends after so many samples of CPU time, or of any kind. */
enum { BLOCK_OF_CPU = 24, LONGEST_BLOCK = 512 };
enum { MOST_HELD = 16 * LONGEST_BLOCK, PROLOGUE_BYTES = 24 };

/* What a C++ address stands for. */
struct native {
    char *name; /* NULL for plumbing */
    enum activity activity;
};

struct samples {
    GArray *held;
    struct symbols *symbols;
    GHashTable *natives;    /* by address */
    GHashTable *json_lines; /* by method and line, to the JSON functions that were seen there */
    struct trace_optional cpu;
    uint64_t ticked_cpu;
    uint64_t usage[USAGES];
};

static void free_native(gpointer native) {
    g_free(((struct native *)native)->name);
    g_free(native);
}

struct samples *samples_new(void) {
    struct samples *samples = g_new(struct samples, 1);
    *samples = (struct samples){g_array_new(false, false, sizeof(struct sample)), symbols_new(),
                                number_table_new(free_native), number_table_new(NULL)};
    return samples;
}

void samples_free(struct samples *samples) {
    g_array_unref(samples->held);
    symbols_free(samples->symbols);
    g_hash_table_unref(samples->natives);
    g_hash_table_unref(samples->json_lines);
    g_free(samples);
}

GArray *samples_held(const struct samples *samples) {
    return samples->held;
}

static void write_sample(struct isolate *isolate, const struct sample *sample, double scale) {
    struct output *output = isolate->output;
    uint64_t cpu = (uint64_t)MIN((double)sample->nanoseconds * scale, (double)TRACE_MAX_TIME);
    struct trace_cell stack = {
        .flags = sample->is_cut ? TRACE_OTHER : 0,
        .owner = sample->frame.site,
        .context = sample->tier,
        .subject = sample->frame.callers,
        .labels = output_labels(output, isolate->thread, sample->is_in_stall ? STALL_PHASE : NULL)};
    if (sample->is_wait)
        output_measure(output, sample->time, TRACE_CELL_WAITING, stack, sample->nanoseconds);
    else if (sample->recorder_work)
        output_add_time(output, sample->time, TRACE_CELL_RECORDER_TIME, sample->recorder_work, cpu);
    else
        output_sample(output, sample->time, stack, cpu);
}

static void write_block(struct isolate *isolate) {
    GArray *held = isolate->samples->held;
    const struct sample *block = (const struct sample *)(const void *)held->data;
    guint size = 0;
    double ticked = 0;
    double exact = 0;
    for (guint running = 0; size < MIN(held->len, LONGEST_BLOCK) && running < BLOCK_OF_CPU;
         size++) {
        running += !block[size].is_wait;
        ticked += block[size].is_wait ? 0 : (double)block[size].nanoseconds;
        exact += (double)block[size].cpu;
    }
    for (guint i = 0; i < size; i++)
        write_sample(isolate, &block[i], exact / MAX(ticked, 1));
    g_array_remove_range(held, 0, size);
}

void write_remaining_samples(struct isolate *isolate) {
    while (isolate->samples->held->len > 0)
        write_block(isolate);
}

static void hold(struct isolate *isolate, struct sample sample) {
    if (g_array_append_val(isolate->samples->held, sample)->len == MOST_HELD)
        write_block(isolate);
}

static const struct native *native_at(struct samples *samples, uint64_t address) {
    struct native *native = g_hash_table_lookup(samples->natives, number_key(address));
    if (!native) {
        struct symbol symbol = symbol_at(samples->symbols, address);
        native = g_new(struct native, 1);
        *native = (struct native){name_of_symbol(symbol), activity_of_symbol(symbol)};
        g_hash_table_insert(samples->natives, number_key(address), native);
    }
    return native;
}

/* Where a sample's addresses lead. The first is the instruction that was running. */
struct walk {
    uint64_t addresses[MOST_FRAMES + 2];
    int size;
    const char *native; /* what the innermost function was calling, if that has a name */
    enum activity activity;
    bool is_ours;
};

static void take_frames(struct trace_text fields, struct walk *walk) {
    while (walk->size < (int)G_N_ELEMENTS(walk->addresses) &&
           take_address(&fields, &walk->addresses[walk->size]))
        walk->size++;
}

/* Of the code inside the innermost function, the outermost that has a name is what the program
 * asked for. A regular expression says more than the builtin that runs it. With no function, the
 * outermost would be Node's main, so the innermost is taken. */
static void look_inside(struct isolate *isolate, struct walk *walk, int function) {
    for (int i = 0; i < function; i++) {
        struct code *code = code_locate(isolate->code, walk->addresses[i], i > 0).code;
        const struct native *native =
            code ? NULL : native_at(isolate->samples, walk->addresses[i] - (i > 0));
        const char *name = code ? code_name(code) : native->name;
        walk->native = name && (function < walk->size || !walk->native) ? name : walk->native;
        walk->activity = native ? MAX(walk->activity, native->activity) : walk->activity;
        if (code && code->kind == CODE_REGEXP)
            return;
    }
}

/* The word by which source would name a function or a builtin: the last part of its name. */
static struct trace_text word_for(const char *name, const char *ends) {
    struct trace_text word = {name, strcspn(name, ends)};
    for (size_t i = word.size; i-- > 0;)
        if (name[i] == '.' || name[i] == ' ')
            return text_after(word, i + 1);
    return word;
}

/* In code with no positions, time in a megamorphic cache's builtin goes to such caches in turn. */
static struct spot innermost_spot(struct isolate *isolate, const struct walk *walk,
                                  struct code *code) {
    const struct code *running = code_locate(isolate->code, walk->addresses[0], false).code;
    g_autoptr(GArray) spots = g_array_new(false, false, sizeof(struct spot));
    if (running && running->serves != ACCESS_NONE)
        find_megamorphic(code, running->serves, spots);
    return spots->len > 0 ? g_array_index(spots, struct spot, isolate->totals->ticks % spots->len)
                          : *code_find_call(code, word_for(walk->native ? walk->native : "", ""));
}

static struct frame follow(struct isolate *isolate, struct walk *walk) {
    struct location functions[G_N_ELEMENTS(walk->addresses)];
    int depth = 0;
    int innermost = walk->size;
    for (int i = 0; i < walk->size; i++) {
        functions[depth] = code_locate(isolate->code, walk->addresses[i], i > 0);
        if (functions[depth].spot && depth++ == 0)
            innermost = i;
    }
    look_inside(isolate, walk, innermost);
    struct frame frame = {0};
    while (depth-- > 0) {
        struct location at = functions[depth];
        struct spot found;
        if (at.spot->position == NO_POSITION) {
            found = depth == 0
                        ? innermost_spot(isolate, walk, at.code)
                        : *code_find_call(
                              at.code, word_for(functions[depth - 1].code->function->logged, " "));
            at.spot = &found;
        } else if (depth == 0 && walk->native && at.code->kind == CODE_MAGLEV &&
                   at.spot->inlining == NOT_INLINED) {
            /* Maglev may give the call of a builtin the position of the loop around it. */
            found = innermost_spot(isolate, walk, at.code);
            at.spot = found.position != NO_POSITION ? &found : at.spot;
        }
        frame = spot_frame(isolate->code, isolate->output, at.code, at.spot,
                           frame_stack(isolate->output, frame));
        walk->is_ours |= function_works_for_us(at.code->function);
    }
    return frame;
}

/* Both halves of JSON.parse(JSON.stringify(x)) on one line are a copy. */
static void notice_json_copy(struct isolate *isolate, const struct sample *sample,
                             const char *name) {
    const struct trace_site *site =
        &output_event(isolate->output, TRACE_SITE, sample->frame.site)->site;
    GHashTable *lines = isolate->samples->json_lines;
    gpointer key = number_key((uint64_t)site->method << 32 | site->line);
    gsize seen = GPOINTER_TO_SIZE(g_hash_table_lookup(lines, key)) |
                 (strcmp(name, "JSON.parse") == 0 ? 1 : 2);
    g_hash_table_insert(lines, key, number_key(seen));
    if (seen == 3 && site->line > 0)
        blame_json_copy(isolate->output, sample->time, sample->frame.site, site);
}

static void add_native(struct isolate *isolate, struct sample *sample, const char *name) {
    if (name && sample->frame.site && g_str_has_prefix(name, "JSON."))
        notice_json_copy(isolate, sample, name);
    if (name)
        sample->frame = (struct frame){output_native_site(isolate->output, trace_text_of(name)),
                                       frame_stack(isolate->output, sample->frame)};
}

/* The top of the stack is a return address only in code that has not made a frame of its own. */
static bool is_frameless_call(struct isolate *isolate, uint64_t address, uint64_t top_of_stack) {
    const struct code *running = code_locate(isolate->code, address, false).code;
    const struct code *caller = code_locate(isolate->code, top_of_stack, true).code;
    return caller && caller->kind != CODE_BYTECODE &&
           (!running || running->kind == CODE_BUILTIN ||
            (running->function && address - running->start < PROLOGUE_BYTES));
}

bool read_sample(struct isolate *isolate, struct trace_text fields) {
    enum { TIME, CPU, TICKED_CPU, IS_COLLECTING, TOP_OF_STACK, ADDRESS, FIELDS };
    struct samples *samples = isolate->samples;
    uint64_t field[FIELDS];
    if (!take_numbers(&fields, field, FIELDS) || field[CPU] < samples->cpu.value)
        return false;
    struct walk walk = {{field[ADDRESS], field[TOP_OF_STACK]}};
    walk.size = 1 + is_frameless_call(isolate, field[ADDRESS], field[TOP_OF_STACK]);
    take_frames(fields, &walk);
    struct sample sample = {.time = isolate_time(isolate, field[TIME]),
                            .nanoseconds =
                                field[TICKED_CPU] - MIN(field[TICKED_CPU], samples->ticked_cpu),
                            .cpu = field[CPU] - samples->cpu.value,
                            .frame = follow(isolate, &walk),
                            .is_cut = walk.size >= MOST_FRAMES - 1};
    static const enum state states[] = {STATE_OTHER, STATE_EXTERNAL, STATE_COMPILER, STATE_GC,
                                        STATE_LOGGING};
    if (field[IS_COLLECTING])
        walk.activity = MAX(walk.activity, DOING_COLLECTING);
    sample.tier = isolate->tiers[tier_of(states[walk.activity],
                                         code_locate(isolate->code, field[ADDRESS], false).code)];
    if (walk.activity == DOING_LOGGING)
        sample.recorder_work = V8_LOGGING;
    else if (walk.is_ours)
        sample.recorder_work = "preloaded module";
    else
        add_native(isolate, &sample, walk.native);
    if (samples->cpu.known) {
        hold(isolate, sample);
        isolate->totals->ticks += !sample.recorder_work;
    } else if (strcmp(isolate->thread, "main") == 0) {
        output_add_time(isolate->output, sample.time, TRACE_CELL_LOST_TIME, "Node's start",
                        field[CPU]);
    }
    samples->cpu = trace_known(field[CPU]);
    samples->ticked_cpu = field[TICKED_CPU];
    return true;
}

static enum trace_tier_kind kind_of_wait(uint64_t blocking, const char *native) {
    if (native && g_str_has_prefix(native, "node::SyncProcessRunner"))
        return TRACE_TIER_CHILD;
    if (blocking == BLOCKED_IN_FUTEX)
        return g_strcmp0(native, "Atomics.wait") == 0 ? TRACE_TIER_LOCK : TRACE_TIER_OTHER_WAIT;
    return blocking == BLOCKED_IN_SLEEP ? TRACE_TIER_SLEEP : TRACE_TIER_IO;
}

bool read_wait(struct isolate *isolate, struct trace_text fields) {
    enum { TIME, NANOSECONDS, BLOCKING, FIELDS };
    uint64_t field[FIELDS];
    if (!take_numbers(&fields, field, FIELDS))
        return false;
    struct walk walk = {.size = 1};
    take_frames(fields, &walk);
    struct sample sample = {.time = isolate_time(isolate, field[TIME]),
                            .nanoseconds = field[NANOSECONDS],
                            .frame = follow(isolate, &walk),
                            .is_wait = true,
                            .is_cut = walk.size >= MOST_FRAMES - 1};
    sample.tier = output_wait_tier(isolate->output, kind_of_wait(field[BLOCKING], walk.native));
    add_native(isolate, &sample, walk.native);
    if (!walk.is_ours && walk.activity != DOING_LOGGING)
        hold(isolate, sample);
    return true;
}

static void add_wait(struct isolate *isolate, uint64_t time, enum trace_tier_kind kind,
                     const char *name, uint64_t nanoseconds) {
    struct output *output = isolate->output;
    if (nanoseconds > 0)
        output_measure(
            output, time, TRACE_CELL_WAITING,
            (struct trace_cell){.owner = name ? output_native_site(output, trace_text_of(name)) : 0,
                                .context = output_wait_tier(output, kind),
                                .labels = output_labels(output, isolate->thread, NULL)},
            nanoseconds);
}

/* The main thread speaks for the process. */
bool read_usage(struct isolate *isolate, struct trace_text fields) {
    struct output *output = isolate->output;
    uint64_t *totals = isolate->samples->usage;
    uint64_t time = 0;
    uint64_t gain[USAGES];
    if (!take_address(&fields, &time) || !take_numbers(&fields, gain, USAGES))
        return false;
    time = isolate_time(isolate, time);
    for (int i = 0; i < USAGES; i++) {
        gain[i] -= MIN(gain[i], totals[i]);
        totals[i] += gain[i];
    }
    if (totals[USAGE_IS_MAIN] > 0) {
        output_add_time(output, time, TRACE_CELL_CPU_TIME, NULL, gain[USAGE_PROCESS_CPU]);
        output_add_time(output, time, TRACE_CELL_LOST_TIME,
                        "other threads: compilers, collector, libuv's pool, workers' start",
                        gain[USAGE_HELPERS_CPU]);
    }
    output_add_time(output, time, TRACE_CELL_RECORDER_TIME, "sampling", gain[USAGE_OWN_CPU]);
    output_add_time(output, time, TRACE_CELL_COUNTER, "event loop/idle", gain[USAGE_LOOP_IDLE]);
    add_wait(isolate, time, TRACE_TIER_IO, IDLE_LOOP, gain[USAGE_LOOP_IDLE]);
    add_wait(isolate, time, TRACE_TIER_CORE, NULL, gain[USAGE_RUN_QUEUE]);
    isolate->has_usage = true;
    return true;
}

bool read_module(struct isolate *isolate, struct trace_text fields) {
    uint64_t field[3];
    if (!take_numbers(&fields, field, 3))
        return false;
    g_autofree char *path = g_strndup(fields.data, MIN(fields.size, PATH_MAX));
    symbols_add_module(isolate->samples->symbols, path, field[0], field[1], field[2]);
    g_hash_table_remove_all(isolate->samples->natives);
    return true;
}
