/* The readings cut the run into rounds. In each, a thread's samples weigh their period, less the
 * part in which the thread waited for a core. Samples are never stretched to cover those that the
 * JVM dropped, since it drops them in particular code: that time is shown as lost. Nor may they
 * come to more than the thread has used. */
#include "viewer/vms/hotspot/jfr_weights.h"

#include "viewer/base/hash.h"
#include "viewer/base/order.h"
#include "viewer/base/text.h"
#include "viewer/import/causes.h"
#include "viewer/vms/hotspot/clocks.h"

enum {
    /* How far chance may put a thread's samples ahead of its clock, or behind it. */
    SLACK_NS = 4 * SAMPLING_PERIOD_NS,
    THREADS_PER_PERIOD = 5, /* the most that jdk.ExecutionSample takes */
};

#define UNSEEN "Java threads, in code that the JVM does not sample"

/* The JVM's own threads, by the first 15 letters of their names. */
static const struct service {
    const char *threads;
    const char *name;
    enum trace_tier_kind kind;
} services[] = {
    {"C1 Compiler*", "C1 compiler", TRACE_TIER_COMPILER},
    {"C2 Compiler*|JVMCI*", "C2 compiler", TRACE_TIER_COMPILER},
    {"GC Thread#*|G1 *|ZWorker*|ZDriver*|ZDirector|XWorker*|Shenandoah*", "GC threads",
     TRACE_TIER_GC},
    {"VM Thread", "GC and other pauses", TRACE_TIER_GC},
};

struct thread {
    double balance; /* CPU time that no sample has taken */
    struct clock_reading reading;
    double wanted; /* by the samples of this round */
    uint32_t labels;
};

struct jfr_weights {
    struct jfr_run *run;
    GArray *readings;
    guint next_reading;
    uint64_t round_start;
    GArray *held;
    GHashTable *threads; /* by id */
    double rest; /* CPU time of threads that ended between two readings, less their samples */
};

struct jfr_weights *jfr_weights_new(struct jfr_run *run, GArray *readings) {
    struct jfr_weights *weights = g_new(struct jfr_weights, 1);
    *weights = (struct jfr_weights){run, readings, .next_reading = 1,
                                    .held = g_array_new(false, false, sizeof(struct held_sample)),
                                    .threads = number_table_new(g_free)};
    return weights;
}

void jfr_weights_hold(struct jfr_weights *weights, struct held_sample sample) {
    g_array_append_val(weights->held, sample);
}

static struct thread *thread_with(struct jfr_weights *weights, uint64_t id) {
    struct thread *thread = g_hash_table_lookup(weights->threads, number_key(id));
    if (!thread)
        g_hash_table_insert(weights->threads, number_key(id), thread = g_new0(struct thread, 1));
    return thread;
}

static uint64_t whole(double nanoseconds) {
    return (uint64_t)CLAMP(nanoseconds, 0, (double)TRACE_MAX_TIME);
}

static void write_sample(struct output *output, const struct held_sample *sample, double weight) {
    struct trace_cell stack = {.flags = sample->flags,
                               .owner = sample->site,
                               .context = sample->tier,
                               .subject = sample->callers,
                               .labels = sample->labels};
    if (sample->is_recorders)
        output_add_time(output, sample->time, TRACE_CELL_RECORDER_TIME, "Flight Recorder",
                        whole(weight));
    else
        output_sample(output, sample->time, stack, MAX(whole(weight), 1));
}

/* `crowding` is by how much the threads that could run outnumber those that a period samples. */
static double weight_of(const struct held_sample *sample, const struct thread *thread,
                        double crowding) {
    double runnable = (double)thread->reading.cpu + (double)thread->reading.run_queue;
    return sample->is_cpu_time || runnable == 0
               ? (double)sample->period
               : (double)sample->period * crowding * (double)thread->reading.cpu / runnable;
}

/* True if the thread is the JVM's or the recorder's, and so has been accounted for. Flight
 * Recorder's start leaves the compilers a queue of its own methods and the JDK's, which they work
 * off first. */
static bool write_service(const struct jfr_run *run, uint64_t time,
                          const struct clock_reading *reading) {
    struct output *output = run->output;
    g_autofree char *name = g_strndup(reading->name, sizeof reading->name);
    if (g_str_has_prefix(name, "JFR ") ||
        (time < run->program_compiled && fits_any("C? Compiler*", name))) {
        output_add_time(output, time, TRACE_CELL_RECORDER_TIME, "Flight Recorder", reading->cpu);
        return true;
    }
    for (const struct service *row = services; row < services + G_N_ELEMENTS(services); row++) {
        if (!fits_any(row->threads, name))
            continue;
        g_autofree char *frame = g_strdup_printf("(%s)", row->name);
        output_measure(
            output, time, TRACE_CELL_TIME,
            (struct trace_cell){.owner = output_native_site(output, trace_text_of(frame)),
                                .context = output_tier(output, row->name, row->kind),
                                .labels = output_labels(output, row->name, NULL)},
            reading->cpu);
        return true;
    }
    return false;
}

static void lose(struct jfr_run *run, uint64_t time, double nanoseconds) {
    output_add_time(run->output, time, TRACE_CELL_LOST_TIME, UNSEEN, whole(nanoseconds));
    run->unseen = saturating_add(run->unseen, whole(nanoseconds));
}

static void end_thread_round(struct jfr_run *run, uint64_t time, struct thread *thread) {
    struct output *output = run->output;
    if (thread->labels && thread->reading.run_queue > 0)
        output_measure(output, time, TRACE_CELL_WAITING,
                       (struct trace_cell){.context = output_wait_tier(output, TRACE_TIER_CORE),
                                           .labels = thread->labels},
                       thread->reading.run_queue);
    lose(run, time, thread->balance - SLACK_NS);
    *thread = (struct thread){MIN(thread->balance, SLACK_NS), .labels = thread->labels};
}

/* The last of the readings is the whole process's. */
static void settle_round(struct jfr_weights *weights, uint64_t time,
                         const struct clock_reading *readings, guint count,
                         const struct held_sample *samples, guint sample_count) {
    struct output *output = weights->run->output;
    double runnable = 0;
    weights->rest += (double)readings[count - 1].cpu;
    for (const struct clock_reading *reading = readings; reading < readings + count - 1;
         reading++) {
        weights->rest -= (double)reading->cpu;
        if (write_service(weights->run, time, reading))
            continue;
        struct thread *thread = thread_with(weights, reading->thread);
        thread->reading = *reading;
        thread->balance += (double)reading->cpu;
        runnable += (double)reading->cpu + (double)reading->run_queue;
    }
    double length = (double)MAX(time - MIN(time, weights->round_start), 1);
    double crowding = MAX(runnable / length / THREADS_PER_PERIOD, 1);
    for (const struct held_sample *sample = samples; sample < samples + sample_count; sample++) {
        struct thread *thread = thread_with(weights, sample->thread);
        thread->wanted += weight_of(sample, thread, crowding);
        thread->labels = sample->labels;
    }
    for (const struct held_sample *sample = samples; sample < samples + sample_count; sample++) {
        struct thread *thread = thread_with(weights, sample->thread);
        double weight = weight_of(sample, thread, crowding);
        double share = MIN(MAX(thread->balance + SLACK_NS, 0) / MAX(thread->wanted, 1), 1);
        thread->wanted -= weight;
        weight *= thread->reading.cpu > 0 ? share : 1;
        *(thread->reading.cpu > 0 ? &thread->balance : &weights->rest) -= weight;
        write_sample(output, sample, weight);
    }
    for (const struct clock_reading *reading = readings; reading < readings + count - 1; reading++)
        end_thread_round(weights->run, time, thread_with(weights, reading->thread));
}

/* The first reading has all since the process began. It may come just after the first samples. */
static void settle_start(struct output *output, uint64_t time, uint64_t cpu,
                         const struct held_sample *samples, guint count) {
    for (guint i = 0; i < count; i++) {
        write_sample(output, &samples[i], (double)samples[i].period);
        cpu -= MIN(cpu, samples[i].period);
    }
    output_add_time(output, time, TRACE_CELL_RECORDER_TIME,
                    "Flight Recorder's start, with the JVM's", cpu);
}

static int by_time(const void *left, const void *right) {
    return COMPARE(((const struct held_sample *)left)->time,
                   ((const struct held_sample *)right)->time);
}

void jfr_weights_settle(struct jfr_weights *weights, uint64_t until) {
    struct jfr_run *run = weights->run;
    const struct clock_reading *readings = (const void *)weights->readings->data;
    g_array_sort(weights->held, by_time);
    const struct held_sample *samples = (const void *)weights->held->data;
    guint done = 0;
    for (guint last = weights->next_reading; last < weights->readings->len; last++) {
        if (readings[last].thread != 0)
            continue;
        uint64_t time =
            readings[last].unix_time - MIN(readings[last].unix_time, run->start_unix_ns);
        time = MIN(time, TRACE_MAX_TIME / 2);
        if (time > until)
            break;
        guint first_sample = done;
        while (done < weights->held->len && samples[done].time < time)
            done++;
        output_add_time(run->output, time, TRACE_CELL_CPU_TIME, NULL, readings[last].cpu);
        bool is_start = time == 0 || weights->next_reading == 1;
        const struct held_sample *first = done > 0 ? samples + first_sample : NULL;
        run->cpu = saturating_add(run->cpu, is_start ? 0 : readings[last].cpu);
        if (is_start)
            settle_start(run->output, time, readings[last].cpu, first, done - first_sample);
        else
            settle_round(weights, time, readings + weights->next_reading,
                         last + 1 - weights->next_reading, first, done - first_sample);
        weights->round_start = time;
        weights->next_reading = last + 1;
    }
    g_array_remove_range(weights->held, 0, done);
}

void jfr_weights_finish(struct jfr_weights *weights) {
    struct jfr_run *run = weights->run;
    jfr_weights_settle(weights, TRACE_MAX_TIME);
    for (guint i = 0; i < weights->held->len; i++) {
        const struct held_sample *sample = &g_array_index(weights->held, struct held_sample, i);
        write_sample(run->output, sample, (double)sample->period);
    }
    FOR_EACH_ENTRY (entry, weights->threads)
        weights->rest += ((const struct thread *)entry.value)->balance;
    lose(run, run->end, weights->rest);
    g_array_unref(weights->readings);
    g_array_unref(weights->held);
    g_hash_table_unref(weights->threads);
    g_free(weights);
}
