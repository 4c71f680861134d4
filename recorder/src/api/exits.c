/* Side exits by site and reason, and their call stacks. */
#include "recorder/src/base/mix.h"
#include "recorder/src/run/session.h"
#include "recorder/src/store/code.h"

enum { MOST_CALLERS = 128, NO_ROOM = UINT32_MAX >> 1 };

/* How an exit with a stack is counted. */
enum variant { EXACT, SAMPLED, SKIPPED };

static atomic_uint sample_one_in = 1;

jitstat_exit jitstat_define_exit(jitstat_site site, const char *reason) {
    struct trace_cell cell = {
        .kind = TRACE_CELL_EXIT, .name = trace_text_of(reason), .owner = site.index};
    return (jitstat_exit){
        site.index ? session_define(&(struct trace_event){.kind = TRACE_CELL, .cell = cell}) : 0};
}

void jitstat_sample_exit_stacks(uint32_t one_in) {
    sample_one_in = one_in > 0 ? one_in : 1;
}

/* The stack made of `site` above `caller`, or NO_ROOM. */
static uint32_t push_caller(struct thread *thread, uint32_t caller, jitstat_site site) {
    struct memo_key key = {MEMO_STACK, site.index, caller};
    uint32_t stack = (uint32_t)threads_recall(thread, key);
    if (stack != 0 || !session_enter())
        return stack ? stack : NO_ROOM;
    stack = code_add_stack(site.index, caller);
    stack = stack ? stack : NO_ROOM;
    memo_keep(&thread->memo, key, stack);
    session_leave();
    return stack;
}

static uint32_t walk_stack(struct thread *thread, jitstat_stack_walker *walk, void *context) {
    jitstat_site callers[MOST_CALLERS];
    size_t depth = walk ? walk(callers, MOST_CALLERS, context) : 0;
    uint32_t stack = 0;
    for (size_t i = depth < MOST_CALLERS ? depth : MOST_CALLERS; i > 0 && stack != NO_ROOM; i--)
        if (callers[i - 1].index != 0)
            stack = push_caller(thread, stack, callers[i - 1]);
    return stack;
}

static uint32_t cell_for(struct thread *thread, jitstat_exit exit, uint32_t stack,
                         enum variant variant) {
    struct memo_key key = {MEMO_EXIT, exit.index, (uint64_t)variant << 32 | stack};
    uint32_t index = (uint32_t)threads_recall(thread, key);
    if (index != 0 || !session_enter())
        return index;
    const struct definition *plain = definitions_get(TRACE_CELL, exit.index);
    if (plain && plain->event.cell.kind == TRACE_CELL_EXIT) {
        struct trace_cell cell = plain->event.cell;
        cell.kind = variant == SKIPPED ? TRACE_CELL_EXIT_SKIPPED : TRACE_CELL_EXIT;
        cell.flags = variant == SAMPLED && stack != 0 ? TRACE_SAMPLED : 0;
        cell.subject = stack;
        index = definitions_add_cell(cell);
        memo_keep(&thread->memo, key, index);
    }
    session_leave();
    return index;
}

/* The first exit wins, and then one at random in each round of `one_in`. So the rate is exact, and
 * no rhythm in the program can fall in step with it. The seed is fixed, so a run can be repeated.
 */
static bool wins(struct exit_lottery *lottery, uint32_t one_in) {
    if (lottery->one_in != one_in) {
        *lottery = (struct exit_lottery){.one_in = one_in, .seed = lottery->seed};
        return true;
    }
    if (lottery->left == 0) {
        lottery->left = one_in;
        lottery->winner = random_below(&lottery->seed, one_in);
    }
    return --lottery->left == lottery->winner;
}

void jitstat_count_exit_with_stack(jitstat_exit exit, jitstat_stack_walker *walk, void *context) {
    struct thread *thread = exit.index != 0 ? session_thread() : NULL;
    if (!thread)
        return;
    uint32_t one_in = atomic_load_explicit(&sample_one_in, memory_order_relaxed);
    uint32_t stack = wins(&thread->lottery, one_in) ? walk_stack(thread, walk, context) : NO_ROOM;
    enum variant taken = one_in > 1 ? SAMPLED : EXACT;
    uint32_t index = stack == NO_ROOM ? cell_for(thread, exit, 0, SKIPPED)
                                      : cell_for(thread, exit, stack, taken);
    jitstat_add((jitstat_counter){index}, 1);
}
