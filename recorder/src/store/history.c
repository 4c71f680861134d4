#include "recorder/src/store/history.h"

#include "recorder/src/base/clock.h"
#include "recorder/src/base/state.h"
#include "recorder/src/store/definitions.h"

enum { ALWAYS_KEPT = 64, REASON_BYTES = 256 };

struct waiting {
    struct trace_code code;
    char reason[REASON_BYTES]; /* in place, so that a flush has nothing to free */
};

static struct waiting *waiting;
static size_t capacity;
static size_t count;

/* By method. */
static struct record {
    uint32_t kept;
    uint32_t latest; /* 1 + where its event past ALWAYS_KEPT waits, which the next replaces */
} * records;
static size_t record_capacity;

void history_add(struct trace_code code) {
    if (!STATE_GROW(records, record_capacity, code.method + (size_t)1) ||
        !STATE_GROW(waiting, capacity, count + 1))
        return;
    struct record *record = &records[code.method];
    code.time = clock_now();
    size_t place = record->latest ? record->latest - 1 : count;
    if (code.reason.size > REASON_BYTES)
        code.reason.size = REASON_BYTES;
    if (code.reason.size > 0)
        memcpy(waiting[place].reason, code.reason.data, code.reason.size);
    waiting[place].code = code;
    CRASH_FENCE();
    count += place == count;
    if (record->kept < ALWAYS_KEPT)
        record->kept++;
    else
        record->latest = (uint32_t)place + 1;
}

/* Keeps, in order, the events that `take` refuses. */
static void take_out(bool (*take)(const struct waiting *, void *), void *context) {
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        struct record *record = &records[waiting[i].code.method];
        bool is_taken = take(&waiting[i], context);
        if (!is_taken)
            waiting[left++] = waiting[i];
        if (record->latest == i + 1)
            record->latest = is_taken ? 0 : (uint32_t)left;
    }
    count = left;
}

static uint32_t ref_of(enum trace_kind kind, uint32_t id) {
    const struct definition *definition = definitions_get(kind, id);
    return definition ? definition->event.ref : 0;
}

static bool write_event(const struct waiting *each, void *writer) {
    struct trace_event event = {.kind = TRACE_CODE, .code = each->code};
    event.code.method = ref_of(TRACE_METHOD, each->code.method);
    event.code.site = ref_of(TRACE_SITE, each->code.site);
    event.code.reason.data = each->reason;
    if (event.code.method != 0)
        trace_write(writer, &event);
    return event.code.method != 0;
}

void history_write(struct trace_writer *writer) {
    take_out(write_event, writer);
}

static bool is_retired(const struct waiting *each, void *unused) {
    (void)unused;
    const struct definition *site = definitions_get(TRACE_SITE, each->code.site);
    return definitions_get(TRACE_METHOD, each->code.method)->is_retired ||
           (site && site->is_retired);
}

void history_drop_retired(void) {
    take_out(is_retired, NULL);
    for (uint32_t id = 1; id < record_capacity; id++) {
        const struct definition *method =
            records[id].kept ? definitions_get(TRACE_METHOD, id) : NULL;
        if (method && method->is_retired)
            records[id] = (struct record){0};
    }
}

void history_restart(void) {
    count = 0;
    if (records)
        memset(records, 0, record_capacity * sizeof *records);
}
