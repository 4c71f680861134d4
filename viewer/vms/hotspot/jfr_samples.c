/* Flight Recorder's samples of running code, and what they and its allocations show of exceptions
 * and arrays. */
#include "viewer/base/order.h"
#include "viewer/base/quantity.h"
#include "viewer/base/text.h"
#include "viewer/import/causes.h"
#include "viewer/vms/hotspot/clocks.h"
#include "viewer/vms/hotspot/jfr_stacks.h"
#include "viewer/vms/hotspot/jfr_weights.h"
#include "viewer/vms/hotspot/names.h"

/* What it costs to make, throw and catch an exception, as tests/bench/logs.py measures it. */
enum { EXCEPTION_NS = 900, EXCEPTION_NS_PER_FRAME = 30, FEWEST_EXCEPTIONS = 10000 };

/* Memory is cleared at 10 bytes a nanosecond at best, and at 1 where the kernel has to supply the
 * pages. The first says whether there is a finding, and the second how much may be at stake. */
enum { MOST_BYTES_PER_NS = 10, FEWEST_BYTES_PER_NS = 1 };
enum { LEAST_ARRAY_NS = 100 * 1000 * 1000, LEAST_ARRAY_PERCENT = 10 };

struct array_maker {
    uint64_t samples;
    uint64_t bytes;
};

struct thrower {
    uint64_t samples;
    uint64_t frames;
};

struct jfr_samples {
    struct jfr_run *run;
    uint64_t period;        /* of this chunk's samples, or 0 if that is not known */
    bool goes_by_wall;      /* sleeping threads are sampled too, as async-profiler may do */
    uint64_t untimed;       /* nanoseconds that samples with no weight roughly stand for */
    GHashTable *last_times; /* by thread, while the period is measured */
    GArray *gaps;

    GHashTable
        *allocated_before;    /* by thread: bytes that its first sample has from before the start */
    GHashTable *throwers;     /* by site */
    GHashTable *array_makers; /* by site */
    uint64_t array_bytes;
    uint64_t thrower_samples;
    uint64_t fewest_exceptions; /* the JVM's count, at its lowest and its highest */
    uint64_t most_exceptions;
};

struct jfr_samples *jfr_samples_new(struct jfr_run *run) {
    struct jfr_samples *samples = g_new(struct jfr_samples, 1);
    *samples = (struct jfr_samples){run,
                                    .last_times = number_table_new(NULL),
                                    .gaps = g_array_new(false, false, sizeof(uint64_t)),
                                    .allocated_before = number_table_new(NULL),
                                    .throwers = number_table_new(g_free),
                                    .array_makers = number_table_new(g_free),
                                    .fewest_exceptions = UINT64_MAX};
    return samples;
}

static void note_thrower(struct jfr_samples *samples, const struct java_stack *stack) {
    if (!stack->thrower || stack->is_in_recorder)
        return;
    struct thrower *thrower = g_hash_table_lookup(samples->throwers, number_key(stack->thrower));
    if (!thrower)
        g_hash_table_insert(samples->throwers, number_key(stack->thrower),
                            thrower = g_new0(struct thrower, 1));
    thrower->samples++;
    thrower->frames += stack->depth;
    samples->thrower_samples++;
}

static struct jfr_value sampled_thread(struct jfr_value event) {
    struct jfr_value thread = jfr_field(event, "sampledThread");
    return thread.type ? thread : jfr_field(event, "eventThread");
}

static bool is_asleep(struct jfr_value event) {
    g_autofree char *state = jfr_text(event, "state");
    return fits_any("STATE_SLEEPING*|STATE_PARKED*|STATE_IN_OBJECT_WAIT*|STATE_BLOCKED*", state);
}

/* A wall-clock sample may stand for several in a row. */
static uint64_t repeats_of(struct jfr_value event) {
    return (uint64_t)CLAMP(jfr_number(event, "samples"), 1, 1000 * 1000);
}

static void note_gap(void *context, struct jfr_value event) {
    struct jfr_samples *samples = context;
    gconstpointer thread = sampled_thread(event).at;
    uint64_t time = jfr_start(samples->run, event);
    uint64_t last = GPOINTER_TO_SIZE(g_hash_table_lookup(samples->last_times, thread));
    if (last > 0 && time > last)
        g_array_append_vals(samples->gaps, &(uint64_t){time - last}, 1);
    g_hash_table_insert(samples->last_times, (gpointer)thread, number_key(time));
    samples->goes_by_wall |= is_asleep(event);
}

static int by_length(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* A sampler sleeps a little longer than it is told to, and a dropped sample leaves a longer gap. */
static void measure_period(struct jfr_samples *samples, const struct jfr_chunk *chunk,
                           const char *type) {
    GArray *gaps = g_array_set_size(samples->gaps, 0);
    g_hash_table_remove_all(samples->last_times);
    jfr_each_event(chunk, type, note_gap, samples);
    g_array_sort(gaps, by_length);
    samples->period = gaps->len > 0 ? g_array_index(gaps, uint64_t, gaps->len / 4) : 0;
    if (samples->run->weights)
        samples->period = CLAMP(samples->period, SAMPLING_PERIOD_NS, SAMPLING_PERIOD_NS * 5 / 4);
}

static void add_sample(struct jfr_samples *samples, struct jfr_value event, uint64_t period,
                       bool is_cpu_time) {
    struct jfr_run *run = samples->run;
    const struct java_stack *stack = jfr_stack(run->stacks, event);
    struct java_thread thread = jfr_thread(run->stacks, sampled_thread(event));
    struct trace_cell cell = stack->cell;
    uint64_t time = jfr_start(run, event);
    cell.labels = thread.labels;
    if (stack->innermost && stack->innermost->samples++ == 0)
        stack->innermost->time = time;
    note_thrower(samples, stack);
    run->totals->samples++;
    if (!run->weights) {
        bool is_timed = is_cpu_time || samples->goes_by_wall;
        output_sample(run->output, time, cell, is_timed ? period : 0);
        samples->untimed = saturating_add(samples->untimed, is_timed ? 0 : period);
    } else if (!thread.is_recorders) {
        jfr_weights_hold(run->weights,
                         (struct held_sample){time, thread.id, period, is_cpu_time,
                                              stack->is_in_recorder, cell.flags,
                                              (uint32_t)cell.owner, (uint32_t)cell.context,
                                              (uint32_t)cell.subject, cell.labels});
    }
}

static void read_sample(void *context, struct jfr_value event) {
    struct jfr_samples *samples = context;
    struct jfr_run *run = samples->run;
    uint64_t period = MIN(samples->period, TRACE_MAX_TIME >> 20) * repeats_of(event);
    if (!is_asleep(event)) {
        add_sample(samples, event, period, false);
        return;
    }
    struct trace_cell cell = jfr_stack(run->stacks, event)->cell;
    cell.context = output_wait_tier(run->output, TRACE_TIER_OTHER_WAIT);
    cell.labels = jfr_thread(run->stacks, sampled_thread(event)).labels;
    output_measure(run->output, jfr_start(run, event), TRACE_CELL_WAITING, cell, period);
    run->totals->waits++;
}

/* With the clocks, time that has no sample is known already. */
static void lose(struct jfr_samples *samples, struct jfr_value event, uint64_t count,
                 const char *why) {
    struct jfr_run *run = samples->run;
    uint64_t time = jfr_start(run, event);
    output_add(run->output, time, &(struct trace_cell){.kind = TRACE_CELL_LOST_SAMPLES}, count);
    if (!run->weights)
        output_add_time(run->output, time, TRACE_CELL_LOST_TIME, why,
                        count * MIN(samples->period, UINT32_MAX));
}

static void read_cpu_sample(void *context, struct jfr_value event) {
    struct jfr_samples *samples = context;
    samples->period = jfr_nanoseconds(samples->run, jfr_number(event, "samplingPeriod"));
    if (jfr_number(event, "failed"))
        lose(samples, event, 1, "stacks that the JVM could not walk");
    else
        add_sample(samples, event, samples->period, true);
}

static void read_lost_samples(void *context, struct jfr_value event) {
    lose(context, event, (uint32_t)jfr_number(event, "lostSamples"),
         "samples that the JVM dropped");
}

/* A thread in native code is sampled whether it runs or waits, so this is not CPU time. */
static void read_native_sample(void *context, struct jfr_value event) {
    struct jfr_run *run = ((struct jfr_samples *)context)->run;
    struct trace_cell cell = {TRACE_CELL_COUNTER, .name = trace_text_of("native samples")};
    output_add(run->output, jfr_start(run, event), &cell, 1);
}

static void read_allocated_before(void *context, struct jfr_value event) {
    struct jfr_samples *samples = context;
    uint64_t thread = jfr_thread(samples->run->stacks, jfr_field(event, "thread")).id;
    g_hash_table_insert(samples->allocated_before, number_key(thread),
                        number_key((uint64_t)jfr_number(event, "allocated")));
}

static void note_array(struct jfr_samples *samples, uint32_t site, uint64_t bytes) {
    struct array_maker *maker = g_hash_table_lookup(samples->array_makers, number_key(site));
    if (!maker)
        g_hash_table_insert(samples->array_makers, number_key(site),
                            maker = g_new0(struct array_maker, 1));
    *maker = (struct array_maker){maker->samples + 1, saturating_add(maker->bytes, bytes)};
    samples->array_bytes = saturating_add(samples->array_bytes, bytes);
}

/* A sample weighs all that its thread has allocated since the one before. */
static void read_allocation(void *context, struct jfr_value event) {
    struct jfr_samples *samples = context;
    struct jfr_run *run = samples->run;
    const struct java_stack *stack = jfr_stack(run->stacks, event);
    struct java_thread thread = jfr_thread(run->stacks, jfr_field(event, "eventThread"));
    uint64_t bytes = (uint64_t)MAX(jfr_number(event, "weight"), 0);
    gpointer before = NULL;
    if (g_hash_table_steal_extended(samples->allocated_before, number_key(thread.id), NULL,
                                    &before) &&
        GPOINTER_TO_SIZE(before) <= bytes)
        bytes -= GPOINTER_TO_SIZE(before);
    note_thrower(samples, stack);
    g_autofree char *spelt = jfr_text(jfr_field(event, "objectClass"), "name");
    if (!run->wants_allocations && *spelt == '[' && stack->is_in_users_code)
        note_array(samples, (uint32_t)stack->cell.owner, bytes);
    if (!run->wants_allocations || stack->is_in_recorder || thread.is_recorders)
        return;
    g_autofree char *type = java_type_name(spelt);
    struct trace_cell cell = stack->cell;
    cell.name = trace_text_of(type);
    cell.labels = thread.labels;
    output_measure(run->output, jfr_start(run, event), TRACE_CELL_ALLOCATED, cell, bytes);
}

static void read_exception_count(void *context, struct jfr_value event) {
    struct jfr_samples *samples = context;
    uint64_t count = (uint64_t)MAX(jfr_number(event, "throwables"), 0);
    samples->fewest_exceptions = MIN(samples->fewest_exceptions, count);
    samples->most_exceptions = MAX(samples->most_exceptions, count);
}

/* A file may have several samplers' events, which would count the same time twice. JDK 25's sampler
 * of CPU time is the truest. */
void jfr_samples_read(struct jfr_samples *samples, const struct jfr_chunk *chunk, bool is_first) {
    static const char *const types[] = {"jdk.ExecutionSample", "profiler.WallClockSample"};
    uint64_t count = jfr_each_event(chunk, "jdk.CPUTimeSample", read_cpu_sample, samples);
    jfr_each_event(chunk, "jdk.CPUTimeSamplesLost", read_lost_samples, samples);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (count > 0 && i > 0 && jfr_each_event(chunk, types[i], NULL, NULL) > 0 &&
            !samples->run->has_left_out_wall) {
            samples->run->has_left_out_wall = true;
            output_notice(
                samples->run->output,
                "The file's wall-clock samples are left out, since it has samples of CPU time.");
        } else if (count == 0) {
            measure_period(samples, chunk, types[i]);
            count = jfr_each_event(chunk, types[i], read_sample, samples);
        }
    }
    jfr_each_event(chunk, "jdk.NativeMethodSample", read_native_sample, samples);
    if (is_first)
        jfr_each_event(chunk, "jdk.ThreadAllocationStatistics", read_allocated_before, samples);
    jfr_each_event(chunk, "jdk.ObjectAllocationSample", read_allocation, samples);
    jfr_each_event(chunk, "jdk.ExceptionStatistics", read_exception_count, samples);
}

/* The JVM counts every exception, and samples say which lines make them. */
static void blame_throwers(struct jfr_samples *samples) {
    struct jfr_run *run = samples->run;
    uint64_t count =
        samples->most_exceptions - MIN(samples->most_exceptions, samples->fewest_exceptions);
    if (count > 0)
        output_add(run->output, run->end,
                   &(struct trace_cell){TRACE_CELL_COUNTER, .name = trace_text_of("exceptions")},
                   count);
    for (uint32_t site = 1; site <= run->output->catalog.refs[TRACE_SITE]; site++) {
        const struct thrower *thrower = g_hash_table_lookup(samples->throwers, number_key(site));
        double share = thrower ? (double)thrower->samples / (double)samples->thrower_samples : 0;
        if (thrower && share * (double)count >= FEWEST_EXCEPTIONS)
            blame_exceptions(run->output, run->end, site, (uint64_t)(share * (double)count),
                             EXCEPTION_NS +
                                 EXCEPTION_NS_PER_FRAME * thrower->frames / thrower->samples);
    }
}

/* The JVM clears a large array in its own code, where no sample sees it. With allocations in
 * the trace, the viewer's own rule finds this. */
static void blame_array_makers(struct jfr_samples *samples) {
    struct jfr_run *run = samples->run;
    for (uint32_t site = 1; site <= run->output->catalog.refs[TRACE_SITE]; site++) {
        const struct array_maker *maker =
            g_hash_table_lookup(samples->array_makers, number_key(site));
        uint64_t least = maker ? maker->bytes / MOST_BYTES_PER_NS : 0;
        if (!maker || least < MAX(LEAST_ARRAY_NS, run->cpu / 100 * LEAST_ARRAY_PERCENT))
            continue;
        double share = (double)maker->bytes / (double)samples->array_bytes;
        uint64_t unseen = run->weights ? run->unseen : run->cpu - MIN(run->cpu, samples->untimed);
        uint64_t nanoseconds =
            CLAMP((uint64_t)(share * (double)unseen), least, maker->bytes / FEWEST_BYTES_PER_NS);
        g_autofree char *detail =
            g_strdup_printf("the line makes %s of arrays", words_for_bytes(maker->bytes).text);
        blame_arrays(run->output, run->end, site, detail, maker->samples,
                     nanoseconds / maker->samples);
    }
}

void jfr_samples_finish(struct jfr_samples *samples) {
    struct jfr_run *run = samples->run;
    blame_throwers(samples);
    blame_array_makers(samples);
    if (samples->untimed > 0 && samples->untimed < run->cpu / 2) {
        g_autofree char *notice =
            g_strdup_printf("Samples cover only about %.0f%% of the CPU time, since Flight "
                            "Recorder sees neither the "
                            "JVM's own code nor native code.",
                            100.0 * (double)samples->untimed / (double)run->cpu);
        output_notice(run->output, notice);
    }
    g_hash_table_unref(samples->last_times);
    g_array_unref(samples->gaps);
    g_hash_table_unref(samples->allocated_before);
    g_hash_table_unref(samples->throwers);
    g_hash_table_unref(samples->array_makers);
    g_free(samples);
}
