/* A callback can be slow only because the machine is busy. So it counts as a stall only where
 * samples from that stretch show a blocking call, or add up to a long computation. */
#include "waits/stalls.h"

#include "decode.h"
#include "identities.h"
#include "own_work.h"
#include "recorder/vms/common/causes.h"
#include "support.h"

enum { SHORTEST_BLOCK_NS = 2 * MS, SHORTEST_COMPUTATION_NS = 30 * MS };
enum { SIGHTINGS = 64, MOST_STALLS = 64 };
enum { AT_LINE = JITSTAT_REACH_LINE | JITSTAT_REACH_CALLEES };

/* clang-format off */
static const struct cause_row
    blocking = CAUSE("blocking call in an event loop",
        "No other task can run until it returns.",
        "Await the asynchronous form of the call, or wrap it in `await asyncio.to_thread(...)`.",
        .info.kind = JITSTAT_CAUSE_WAIT, .info.reach = AT_LINE, .info.saving = 85),
    computing = CAUSE("long computation in an event loop",
        "No other task can run until it awaits.",
        "Run it in a process pool, with `run_in_executor`, or split it with `await asyncio.sleep(0)`.",
        .info.kind = JITSTAT_CAUSE_WAIT,
        .info.reach = AT_LINE | JITSTAT_REACH_AT_MOST | JITSTAT_REACH_NOT_WAITS);
/* clang-format on */

atomic_bool stalls_are_wanted;

/* Where one of the latest samples found the user's code. */
static struct sighting {
    const PyThreadState *thread;
    uint64_t time;
    uint64_t nanoseconds; /* of CPU time, or 0 for a wait */
    PyCodeObject *code;   /* NULL in a free entry */
    uint32_t unit;
} sightings[SIGHTINGS];

static struct stall {
    struct identity *identity;
    uint32_t line;
    const struct cause_row *cause;
    uint64_t latest; /* when the latest one began */
    uint64_t unreported;
    uint64_t longest, longest_reported;
    size_t tasks_held_up;
    jitstat_miss miss;
} stalls[MOST_STALLS];
static size_t stall_count;

/* A blocking call is changed where it is made, and a computation where a coroutine starts it.
 * Handing work to a thread is the cure, so a wait for that thread to start does not count. */
void stalls_see(const struct trail *trail) {
    static size_t next;
    const struct step *chosen = NULL;
    for (const struct step *step = trail->steps; step < trail->steps + trail->count; step++) {
        if (PyUnicode_CompareWithASCIIString(step->code->co_qualname,
                                             "BaseEventLoop.run_in_executor") == 0)
            return;
        if (PyUnicode_CompareWithASCIIString(step->code->co_qualname, "Handle._run") == 0) {
            if (chosen)
                sightings[next++ % SIGHTINGS] = (struct sighting){
                    trail->thread, trail->time, trail->nanoseconds, chosen->code, chosen->unit};
            return;
        }
        bool is_better =
            !chosen || (trail->nanoseconds > 0 && !(chosen->code->co_flags & CO_COROUTINE));
        if (step->owner == USER_CODE && is_better)
            chosen = step;
    }
}

static struct stall *stall_at(const struct sighting *sighting, const struct cause_row *cause) {
    struct decoded decoded;
    struct identity *identity = decode_at(NULL, sighting->code, sighting->unit, &decoded)
                                    ? identity_acquire(sighting->code)
                                    : NULL;
    if (!identity)
        return NULL;
    struct stall *stall = stalls;
    while (stall < stalls + stall_count &&
           (stall->identity != identity || stall->line != decoded.line || stall->cause != cause))
        stall++;
    if (stall == stalls + stall_count && stall_count < MOST_STALLS)
        stalls[stall_count++] = (struct stall){identity, decoded.line, cause};
    else
        identity_release(identity);
    return stall < stalls + stall_count ? stall : NULL;
}

static bool is_within(const struct sighting *sighting, uint64_t from, uint64_t to) {
    return sighting->code && sighting->thread == PyThreadState_Get() && sighting->time >= from &&
           sighting->time <= to;
}

/* The first sample is left out: it weighs time from before the callback, which on a busy machine
 * can be many ticks. */
static uint64_t computed_within(uint64_t from, uint64_t to) {
    uint64_t sum = 0;
    const struct sighting *first = NULL;
    for (const struct sighting *seen = sightings; seen < sightings + SIGHTINGS; seen++) {
        if (seen->nanoseconds > 0 && is_within(seen, from, to)) {
            sum += seen->nanoseconds;
            first = first && first->time < seen->time ? first : seen;
        }
    }
    return first ? sum - first->nanoseconds : 0;
}

void stalls_judge(uint64_t from, uint64_t to, size_t tasks_held_up) {
    if (to - from < SHORTEST_BLOCK_NS || tasks_held_up == 0)
        return;
    own_work_begin();
    trails_take();
    uint64_t computed = computed_within(from, to);
    for (const struct sighting *seen = sightings; seen < sightings + SIGHTINGS; seen++) {
        bool is_wait = seen->nanoseconds == 0;
        struct stall *stall =
            is_within(seen, from, to) && (is_wait || computed >= SHORTEST_COMPUTATION_NS)
                ? stall_at(seen, is_wait ? &blocking : &computing)
                : NULL;
        if (!stall || stall->latest == from)
            continue;
        stall->latest = from;
        stall->unreported++;
        stall->longest = Py_MAX(stall->longest, to - from);
        stall->tasks_held_up = Py_MAX(stall->tasks_held_up, tasks_held_up);
    }
    own_work_end("probes");
}

/* A miss's words cannot change, so a much longer stall starts a new one. */
void stalls_report(void) {
    for (struct stall *stall = stalls; stall < stalls + stall_count; stall++) {
        if (stall->longest > stall->longest_reported + stall->longest_reported / 2) {
            char detail[128];
            char group[32];
            snprintf(detail, sizeof detail,
                     "The event loop stalls for up to %s, with %zu other task%s pending",
                     format_duration((double)stall->longest).text, stall->tasks_held_up,
                     stall->tasks_held_up == 1 ? "" : "s");
            snprintf(group, sizeof group, "%" PRIx64, stall->identity->key);
            stall->miss = jitstat_define_miss_as(
                &(jitstat_miss_info){jitstat_define_line(stall->identity->handle, stall->line),
                                     jitstat_define_cause_as(&stall->cause->info), detail, group});
            stall->longest_reported = stall->longest;
        }
        jitstat_add_misses(stall->miss, stall->unreported);
        stall->unreported = 0;
    }
}

void stalls_see_dying_code(const PyCodeObject *code) {
    for (size_t i = 0; stalls_are_wanted && i < SIGHTINGS; i++)
        if (sightings[i].code == code)
            sightings[i].code = NULL;
}

void stalls_clear(void) {
    while (stall_count > 0)
        identity_release(stalls[--stall_count].identity);
    memset(sightings, 0, sizeof sightings);
}
