/* Named counters, their ratios, gauges and histograms, and reading them inside the process. */
#include <stdlib.h>

#include "recorder/src/run/session.h"
#include "recorder/src/run/settings.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/gauges.h"
#include "recorder/src/store/watches.h"

enum { MOST_BUCKETS = 4096 };

/* In order of definition. A counter's note says that it is listed. */
static uint32_t *counters;
static size_t counter_capacity;
static size_t counter_count;

static enum trace_unit trace_unit_of(jitstat_unit unit) {
    if (unit == JITSTAT_BYTES)
        return TRACE_UNIT_BYTES;
    return unit == JITSTAT_NANOSECONDS ? TRACE_UNIT_NANOSECONDS : TRACE_UNIT_COUNT;
}

static void list_counter(uint32_t index) {
    struct definition *found = cells_definition(index);
    if (!found || found->note.number != 0 ||
        !STATE_GROW(counters, counter_capacity, counter_count + 1))
        return;
    counters[counter_count++] = index;
    found->note.number = 1;
}

jitstat_counter jitstat_define_counter_as(const char *path, jitstat_unit unit,
                                          jitstat_level level) {
    struct trace_cell cell = {
        .kind = TRACE_CELL_COUNTER, .unit = trace_unit_of(unit), .name = trace_text_of(path)};
    jitstat_counter counter = {0};
    if (!session_enter())
        return counter;
    if (level != JITSTAT_DETAILED || settings.wants_detail) {
        counter.index = definitions_add_cell(cell);
        list_counter(counter.index);
    }
    session_leave();
    return counter;
}

jitstat_counter jitstat_define_counter(const char *path) {
    return jitstat_define_counter_as(path, JITSTAT_COUNT, JITSTAT_BASIC);
}

jitstat_counter jitstat_find_counter(const char *path) {
    struct trace_cell cell = {.kind = TRACE_CELL_COUNTER, .name = trace_text_of(path)};
    jitstat_counter counter = {0};
    if (session_enter()) {
        counter.index = definitions_find_cell(cell);
        session_leave();
    }
    return counter;
}

void jitstat_add_code_sites(jitstat_counter counter, int64_t sites) {
    if (counter.index == 0 || !session_enter())
        return;
    const struct definition *found = cells_definition(counter.index);
    jitstat_gauge gauge = {0};
    if (found && found->event.kind == TRACE_CELL && found->event.cell.kind == TRACE_CELL_COUNTER)
        gauge.state = gauges_add(
            (struct trace_cell){.kind = TRACE_CELL_COUNTER_SITES, .name = found->event.cell.name});
    session_leave();
    jitstat_add_gauge(gauge, sites);
}

void jitstat_define_ratio(const char *name, const char *part, const char *const *whole,
                          size_t whole_count) {
    if (!session_enter())
        return;
    struct trace_text *paths = state_allocate((whole_count + 1) * sizeof *paths);
    for (size_t i = 0; paths && i < whole_count; i++)
        paths[i] = trace_text_of(whole[i]);
    if (paths)
        definitions_add(&(struct trace_event){
            .kind = TRACE_RATIO,
            .ratio = {trace_text_of(name), trace_text_of(part), {paths, whole_count}}});
    free(paths);
    session_leave();
}

uint64_t jitstat_read(jitstat_counter counter) {
    if (counter.index == 0 || !session_enter())
        return 0;
    watches_harvest_cell(counter.index);
    uint64_t value = cells_read(counter.index);
    session_leave();
    return value;
}

void jitstat_read_all(jitstat_visitor *visit, void *context) {
    for (size_t i = 0; visit && session_enter(); i++) {
        if (i == 0)
            watches_harvest();
        const struct definition *found = i < counter_count ? cells_definition(counters[i]) : NULL;
        uint64_t value = found ? cells_read(counters[i]) : 0;
        session_leave();
        if (!found)
            break;
        visit(found->event.cell.name.data, value, context);
    }
}

jitstat_gauge jitstat_define_gauge(const char *name, jitstat_unit unit) {
    struct trace_cell cell = {
        .kind = TRACE_CELL_GAUGE, .unit = trace_unit_of(unit), .name = trace_text_of(name)};
    jitstat_gauge gauge = {0};
    if (session_enter()) {
        gauge.state = gauges_add(cell);
        session_leave();
    }
    return gauge;
}

/* A gauge follows its value on standby too, so that the next trace starts from the right one. The
 * thread joins, since that is what opens a forked child's trace. */
void jitstat_set_gauge(jitstat_gauge gauge, int64_t value) {
    struct gauge *kept = gauge.state;
    if (!kept)
        return;
    session_thread();
    kept->value = value;
    gauge_widen(kept, value);
}

void jitstat_add_gauge(jitstat_gauge gauge, int64_t change) {
    struct gauge *kept = gauge.state;
    if (!kept)
        return;
    session_thread();
    gauge_widen(kept,
                (int64_t)((uint64_t)atomic_fetch_add(&kept->value, change) + (uint64_t)change));
}

int64_t jitstat_read_gauge(jitstat_gauge gauge) {
    const struct gauge *kept = gauge.state;
    return kept ? kept->value : 0;
}

/* The handle is the histogram's "other" bucket, which holds its name and bucket size. */
jitstat_histogram jitstat_define_histogram(const char *name, uint64_t bucket_size) {
    struct trace_event other = {.kind = TRACE_CELL,
                                .cell = {.kind = TRACE_CELL_BUCKET,
                                         .flags = TRACE_OTHER,
                                         .name = trace_text_of(name),
                                         .context = bucket_size ? bucket_size : 1}};
    jitstat_histogram histogram = {0};
    if (session_enter()) {
        histogram.state = definitions_add(&other);
        session_leave();
    }
    return histogram;
}

void jitstat_observe(jitstat_histogram histogram, uint64_t value) {
    struct thread *thread = histogram.state ? session_thread() : NULL;
    if (!thread)
        return;
    const struct trace_event *other = &((const struct definition *)histogram.state)->event;
    struct memo_key key = {MEMO_BUCKET, id_of(histogram.state),
                           value - value % other->cell.context};
    uint32_t index = (uint32_t)threads_recall(thread, key);
    if (index == 0 && session_enter()) {
        struct trace_cell bucket = other->cell;
        bucket.flags = 0;
        bucket.subject = key.detail;
        index = definitions_add_member(bucket, other->cell, MOST_BUCKETS);
        if (index == 0)
            index = id_of(histogram.state);
        memo_keep(&thread->memo, key, index);
        session_leave();
    }
    jitstat_add((jitstat_counter){index}, 1);
}
