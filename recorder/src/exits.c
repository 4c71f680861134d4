/* Side exits by site and reason, and their call stacks. */
#include <stdatomic.h>

#include "recorder/src/cells.h"
#include "recorder/src/definitions.h"
#include "recorder/src/session.h"

enum { MOST_CALLERS = 128, MOST_STACKS = 256 * 1024, NO_ROOM = UINT32_MAX >> 1 };

/* How an exit with a stack is counted. */
enum variant { EXACT, SAMPLED, SKIPPED };

static atomic_uint sample_one_in = 1;

jitstat_exit jitstat_define_exit(jitstat_site site, const char *reason) {
    struct trace_cell cell = {.kind = TRACE_CELL_EXIT, .name = trace_text_of(reason)};
    jitstat_exit exit = {0};
    if (!session_enter())
        return exit;
    const struct trace_event *definition = definitions_site(site);
    if (definition) {
        cell.owner = definition->ref;
        exit.index = definitions_add_cell(cell);
    }
    session_leave();
    return exit;
}

void jitstat_sample_exit_stacks(uint32_t one_in) {
    sample_one_in = one_in > 0 ? one_in : 1;
}

/* The ref of the stack made of `site` above `caller`, or NO_ROOM. */
static uint32_t push_caller(struct thread *thread, uint32_t caller, jitstat_site site) {
    struct memo_key key = {MEMO_STACK, site.index, caller};
    uint32_t ref = (uint32_t)memo_find(&thread->memo, key);
    if (ref != 0 || !session_enter())
        return ref ? ref : NO_ROOM;
    const struct trace_event *definition = definitions_site(site);
    struct trace_event event = {.kind = TRACE_STACK,
                                .stack = {definition ? definition->ref : 0, caller}};
    const struct trace_entry *entry = trace_catalog_find(definitions_catalog(), &event);
    if (!entry && definition && definitions_catalog()->refs[TRACE_STACK] < MOST_STACKS)
        entry = definitions_add(&event);
    ref = entry ? entry->event.ref : NO_ROOM;
    memo_keep(&thread->memo, key, ref);
    session_leave();
    return ref;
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
    uint32_t index = (uint32_t)memo_find(&thread->memo, key);
    if (index != 0 || !session_enter())
        return index;
    struct trace_cell cell = cells_definition(exit.index)->event.cell;
    cell.kind = variant == SKIPPED ? TRACE_CELL_EXIT_SKIPPED : TRACE_CELL_EXIT;
    cell.flags = variant == SAMPLED && stack != 0 ? TRACE_SAMPLED : 0;
    cell.subject = stack;
    index = definitions_add_cell(cell);
    memo_keep(&thread->memo, key, index);
    session_leave();
    return index;
}

void jitstat_count_exit_with_stack(jitstat_exit exit, jitstat_stack_walker *walk, void *context) {
    struct thread *thread = exit.index != 0 ? threads_self() : NULL;
    if (!thread)
        return;
    uint32_t one_in = atomic_load_explicit(&sample_one_in, memory_order_relaxed);
    uint32_t stack = NO_ROOM;
    if (thread->exits_to_skip == 0 || thread->exits_to_skip >= one_in) {
        thread->exits_to_skip = one_in;
        stack = walk_stack(thread, walk, context);
    }
    thread->exits_to_skip--;
    enum variant taken = one_in > 1 ? SAMPLED : EXACT;
    uint32_t index = stack == NO_ROOM ? cell_for(thread, exit, 0, SKIPPED)
                                      : cell_for(thread, exit, stack, taken);
    jitstat_add((jitstat_counter){index}, 1);
}
