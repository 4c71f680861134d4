#include "recorder/src/run/trace.h"

#include <stdlib.h>

#include "recorder/src/base/budget.h"
#include "recorder/src/file/output.h"
#include "recorder/src/run/flush.h"
#include "recorder/src/run/sampler.h"
#include "recorder/src/run/timers.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/gauges.h"
#include "recorder/src/store/history.h"
#include "recorder/src/store/notices.h"
#include "recorder/src/store/pauses.h"
#include "recorder/src/store/samples.h"
#include "recorder/src/store/sources.h"
#include "recorder/src/store/spans.h"
#include "recorder/src/store/watches.h"
#include "recorder/src/store/writing.h"

/* A child that has used this much CPU time, or lived this long, is not just on its way to an exec.
 */
enum { FORK_TO_EXEC_NS = 20 * NS_PER_MS, FORK_TO_EXEC_WALL_NS = 250 * NS_PER_MS };

static atomic_uint serial = 1;
static char *vm_name;
static char *vm_meaning;
static uint32_t description_flags;

static void write_description(void) {
    bool has_any = vm_name || description_flags != 0;
    struct trace_writer *writer = has_any && state == RUNNING ? writing_borrow() : NULL;
    if (!writer)
        return;
    trace_write(writer, &(struct trace_event){.kind = TRACE_DESCRIPTION,
                                              .description = {trace_text_of(vm_name),
                                                              trace_text_of(vm_meaning),
                                                              description_flags}});
    writing_return();
}

static void replace(char **kept, const char *string) {
    struct trace_text text = trace_text_of(string);
    free(*kept);
    *kept = state_allocate(text.size + 1);
    if (*kept)
        memcpy(*kept, text.data, text.size);
}

void trace_describe(const char *vm, const char *meaning) {
    replace(&vm_name, vm);
    replace(&vm_meaning, meaning);
    write_description();
}

void trace_label_hits(bool as_samples) {
    description_flags = as_samples ? TRACE_SAMPLED : 0;
    write_description();
}

uint32_t trace_serial(void) {
    return serial;
}

static void count_from_now(void) {
    serial++;
    clock_restart();
    watches_rebase();
    budget_restart();
    notices_restart();
}

void trace_note_fork(void) {
    output_forget();
    sampler_forget();
    pauses_forget();
    threads_detach_after_fork();
    count_from_now();
}

bool trace_is_wanted_by_child(bool is_ending) {
    return state == FORKED &&
           (is_ending || clock_read(CLOCK_PROCESS_CPUTIME_ID) >= FORK_TO_EXEC_NS ||
            (timers_are_running() && clock_now() >= FORK_TO_EXEC_WALL_NS)) &&
           (timers_are_running() || watches_have_moved() || !sample_buffer_is_empty());
}

static void drop_inherited_threads(void) {
    for (struct thread *thread; (thread = threads_take_inherited());) {
        spans_free(thread);
        threads_discard(thread);
    }
}

/* A child's CPU clock starts at 0. Any other process's may have run in a program before an exec. */
int trace_begin(enum claimant claimant) {
    bool is_child = claimant == CLAIM_BY_CHILD;
    if (claimant == CLAIM_BY_CALL) {
        count_from_now();
        pauses_restart();
        samples_restart();
    }
    int error = output_open(claimant);
    if (error != 0)
        return error;
    signals_hold();
    drop_inherited_threads();
    cells_restart();
    gauges_restart();
    history_restart();
    sources_restart();
    writing_restart();
    spans_restart(claimant == CLAIM_BY_CALL);
    flush_restart(is_child ? 0 : clock_read(CLOCK_PROCESS_CPUTIME_ID));
    state = RUNNING;
    signals_release();
    threads_switch(true);
    write_description();
    sampler_start();
    return 0;
}

void trace_begin_or_warn(enum claimant claimant) {
    int error = trace_begin(claimant);
    if (error != 0) {
        WARN(claim_path(), ": ", claim_explain(error), "; recording stops");
        state_stop_recording();
    }
}
