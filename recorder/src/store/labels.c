/* Each set of labels can multiply the cells, so their number is bounded. Past a limit on names,
 * threads that differ only in their numbers share one, as those of a pool do. */
#include "recorder/src/store/labels.h"

#include <ctype.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "recorder/src/store/definitions.h"
#include "recorder/src/store/notices.h"
#include "recorder/src/store/open_phases.h"
#include "recorder/src/store/spans.h"

enum { MOST_EXACT_NAMES = 256, MOST_NAMES = 2 * MOST_EXACT_NAMES, MOST_SETS = 4096 };

static const char other_threads[] = "(other threads)";
static const char other_phases[] = "(other phases)";

static THREAD_LOCAL char system_name[THREAD_NAME_BYTES];
static size_t name_count;

const char *labels_own_name(void) {
    const struct thread *thread = threads_own();
    if (thread && thread->name)
        return thread->name;
    if (!system_name[0])
        labels_read_system_name();
    return system_name;
}

void labels_read_system_name(void) {
    if (gettid() == getpid())
        strcpy(system_name, "main");
    else
        prctl(PR_GET_NAME, system_name);
}

void labels_forget(void) {
    system_name[0] = '\0';
}

size_t labels_own_phases(jitstat_phase *phases) {
    const struct thread *thread = threads_own();
    return thread && thread->ring ? open_phases_read(thread->ring, phases) : 0;
}

const char *labels_name_of(const struct thread *thread, pid_t id, char room[THREAD_NAME_BYTES]) {
    if (thread && thread->name)
        return thread->name;
    if (id == getpid())
        return "main";
    thread_read_name(id, room);
    return room;
}

size_t labels_phases_of(struct thread *thread, jitstat_phase *phases) {
    size_t count = thread ? lesser(spans_drain(thread), JITSTAT_SAMPLE_PHASES) : 0;
    for (size_t i = 0; i < count; i++)
        phases[i].index = thread->ring->lane.stack[i].phase;
    return count;
}

/* Gives the recorder's own copy of a name that is known or that there is room for, or else NULL. */
static const struct trace_text *admit(const char *name, size_t limit) {
    struct trace_event event = {.kind = TRACE_LABELS, .labels.thread = trace_text_of(name)};
    struct definition *known = definitions_find_private(&event);
    if (!known && name_count < limit && (known = definitions_add_private(&event)))
        name_count++;
    return known ? &known->event.labels.thread : NULL;
}

static struct trace_text bounded_name(const char *name) {
    const struct trace_text *exact = admit(name, MOST_EXACT_NAMES);
    if (exact)
        return *exact;
    notices_add("There are over 256 names of threads, so later threads are shown in groups.");
    char family[JITSTAT_SAMPLE_TEXT + 1];
    size_t size = 0;
    for (const char *at = name; *at && size < JITSTAT_SAMPLE_TEXT; at++) {
        if (!isdigit((unsigned char)*at))
            family[size++] = *at;
        else if (size == 0 || family[size - 1] != '*')
            family[size++] = '*';
    }
    family[size] = '\0';
    const struct trace_text *shared = admit(family, MOST_NAMES);
    return shared ? *shared : trace_text_of(other_threads);
}

/* Phases outside a suspension are not running, and nor are those outside a phase that yields. */
static size_t name_running_phases(struct labels labels, struct trace_text *names) {
    size_t count = 0;
    uint32_t outer_role = TRACE_ROLE_PLAIN;
    for (size_t i = 0; i < lesser(labels.phase_count, JITSTAT_SAMPLE_PHASES); i++) {
        const struct definition *phase = definitions_get(TRACE_PHASE, labels.phases[i].index);
        uint32_t role = phase ? phase->event.phase.role : TRACE_ROLE_PLAIN;
        if (role == TRACE_ROLE_SUSPENSION || outer_role == TRACE_ROLE_YIELDING)
            count = 0;
        if (phase && role != TRACE_ROLE_SUSPENSION)
            names[count++] = phase->event.phase.name;
        outer_role = role;
    }
    return count;
}

uint32_t labels_define(struct labels labels) {
    struct trace_text phases[JITSTAT_SAMPLE_PHASES];
    struct trace_event event = {
        .kind = TRACE_LABELS,
        .labels = {bounded_name(labels.thread), {phases, name_running_phases(labels, phases)}}};
    if (definitions_count(TRACE_LABELS) >= MOST_SETS && event.labels.phases.size > 0 &&
        !definitions_find(&event)) {
        notices_add("There are over 4,096 combinations of thread and phases, so later ones count "
                    "as \"(other phases)\".");
        phases[0] = trace_text_of(other_phases);
        event.labels.phases.size = 1;
    }
    return id_of(definitions_add(&event));
}

uint32_t labels_define_other(uint32_t instead_of) {
    const struct definition *wanted = definitions_get(TRACE_LABELS, instead_of);
    struct trace_text phase = trace_text_of(other_phases);
    bool has_phases = wanted && wanted->event.labels.phases.size > 0;
    notices_add("Threads and phases have too many stacks between them, so some samples count as "
                "\"(other threads)\" and \"(other phases)\".");
    return id_of(definitions_add(&(struct trace_event){
        .kind = TRACE_LABELS, .labels = {trace_text_of(other_threads), {&phase, has_phases}}}));
}
