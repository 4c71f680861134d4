#include "recorder/src/cells.h"

#include <stdlib.h>

#include "jitstat.h"
#include "recorder/src/session.h"

enum { SINKS = 2, GROUP = 64, LINE = 8 };

struct cell {
    uint64_t unwritten;
    uint64_t since_reset;
    struct trace_entry *definition;
};

static struct cell *cells;
static size_t capacity;
static size_t count;
static uint64_t *changed; /* a bit for each cell */
static size_t changed_capacity;

bool cells_adopt(uint32_t index, struct trace_entry *definition) {
    if (!SESSION_GROW(cells, capacity, index + (size_t)1) ||
        !SESSION_GROW(changed, changed_capacity, index / GROUP + (size_t)1))
        return false;
    cells[index].definition = definition;
    if (index >= count)
        count = index + (size_t)1;
    return true;
}

struct trace_entry *cells_definition(uint32_t index) {
    return index < count ? cells[index].definition : NULL;
}

void cells_add(uint32_t index, uint64_t amount) {
    if (index < SINKS || index >= count || amount == 0)
        return;
    cells[index].unwritten = saturating_add(cells[index].unwritten, amount);
    cells[index].since_reset = saturating_add(cells[index].since_reset, amount);
    changed[index / GROUP] |= UINT64_C(1) << index % GROUP;
}

static void harvest_cell(struct thread *thread, size_t index) {
    uint64_t *seen = thread->cells + thread->cell_count;
    uint64_t now = __atomic_load_n(&thread->cells[index], __ATOMIC_RELAXED);
    uint64_t gain = now - seen[index];
    if (gain != 0) {
        seen[index] = now;
        CRASH_FENCE();
        cells_add((uint32_t)index, gain);
    }
}

/* Most cells are idle, so a cache line of them is compared with a single branch. */
void cells_harvest(struct thread *thread) {
    size_t used = count < thread->cell_count ? count : thread->cell_count;
    for (size_t line = 0; line < used; line += LINE) {
        const uint64_t *live = thread->cells + line;
        const uint64_t *seen = live + thread->cell_count;
        uint64_t difference = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < LINE; i++)
            difference |= __atomic_load_n(&live[i], __ATOMIC_RELAXED) ^ seen[i];
        for (size_t i = 0; difference != 0 && i < LINE; i++)
            harvest_cell(thread, line + i);
    }
}

uint64_t cells_read(uint32_t index) {
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        if (index < thread->cell_count)
            harvest_cell(thread, index);
    return index < count ? cells[index].since_reset : 0;
}

void cells_reset_readings(void) {
    for (size_t index = 0; index < count; index++)
        cells[index].since_reset = 0;
}

bool cells_write(struct trace_writer *writer, uint64_t time) {
    bool any = false;
    for (size_t group = 0; group * GROUP < count; group++) {
        for (; changed[group] != 0; changed[group] &= changed[group] - 1) {
            size_t index = group * GROUP + (size_t)__builtin_ctzll(changed[group]);
            trace_write_count(writer, time, (uint32_t)index - 1, cells[index].unwritten);
            cells[index].unwritten = 0;
            any = true;
        }
    }
    return any;
}

void cells_forget_counts(void) {
    for (size_t index = 0; index < count; index++)
        cells[index].unwritten = cells[index].since_reset = 0;
    for (size_t group = 0; group < changed_capacity; group++)
        changed[group] = 0;
}

/* The old block is harvested rather than copied, so that unused pages stay unmapped. */
static void grow_block(struct thread *thread, uint32_t index) {
    size_t size = GROUP;
    while (size <= index)
        size *= 2;
    uint64_t *block = session_allocate(2 * size * sizeof *block);
    if (!block)
        return;
    jitstat_thread_v1.cells = block;
    jitstat_thread_v1.cell_count = (uint32_t)size;
    cells_harvest(thread);
    uint64_t *old = thread->cells;
    thread->cells = block;
    CRASH_FENCE();
    thread->cell_count = size;
    free(old);
}

void jitstat_add_slowly_v1(uint32_t cell, uint64_t amount) {
    if (!session_enter()) {
        jitstat_thread_v1.off = session_is_off();
        return;
    }
    cells_add(cell, amount);
    struct thread *thread = threads_join();
    if (thread && cell >= thread->cell_count && (cell < count || cell < SINKS))
        grow_block(thread, cell);
    session_leave();
}
