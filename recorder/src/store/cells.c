#include "recorder/src/store/cells.h"

#include <stdlib.h>

#include "recorder/src/store/ids.h"

enum { GROUP = 64, LINE = 8 };

struct cell {
    uint64_t unwritten;
    uint64_t since_reset;
    struct definition *definition;
    uint32_t ref;
    uint8_t combine;
    bool takes_counts;
};

static struct cell *cells;
static size_t capacity;
static size_t count;
static uint64_t *changed; /* a bit for each cell */
static size_t changed_capacity;
static struct id_queue given_back[2]; /* by width */

static uint32_t new_index(uint32_t width) {
    size_t index = count > SINKS ? count : SINKS;
    if (index + width > TRACE_MAX_REFS + SINKS) {
        state_give_up("past the format's limit on definitions");
        return 0;
    }
    if (!STATE_GROW(cells, capacity, index + width) ||
        !STATE_GROW(changed, changed_capacity, (index + width) / GROUP + 1))
        return 0;
    count = index + width;
    return (uint32_t)index;
}

uint32_t cells_take(struct definition *definition, uint32_t width, bool belongs_to_code,
                    enum trace_combine combine) {
    uint32_t index = belongs_to_code ? ids_reuse(&given_back[width - 1]) : 0;
    if (index == 0)
        index = new_index(width);
    for (uint32_t i = 0; index != 0 && i < width; i++)
        cells[index + i] =
            (struct cell){.definition = definition,
                          .combine = (uint8_t)combine,
                          .takes_counts = combine == TRACE_SUM || combine == TRACE_BALANCE};
    return index;
}

static uint64_t bit_of(size_t index) {
    return UINT64_C(1) << index % GROUP;
}

static void mark_written(size_t index) {
    cells[index].unwritten = 0;
    changed[index / GROUP] &= ~bit_of(index);
}

void cells_give_back(uint32_t index, uint32_t width) {
    for (uint32_t i = 0; i < width; i++) {
        mark_written(index + i);
        cells[index + i] = (struct cell){0};
    }
    ids_give_back(&given_back[width - 1], index);
}

struct definition *cells_definition(uint32_t index) {
    return index < count ? cells[index].definition : NULL;
}

void cells_set_ref(uint32_t index, uint32_t ref) {
    cells[index].ref = ref;
}

uint32_t cells_ref(uint32_t index) {
    return index < count ? cells[index].ref : 0;
}

uint64_t cells_unwritten(uint32_t index) {
    return cells[index].unwritten;
}

void cells_move(uint32_t from, uint32_t to) {
    cells_add(to, cells[from].unwritten);
    mark_written(from);
}

void cells_add(uint32_t index, uint64_t amount) {
    if (index >= count || !cells[index].takes_counts || amount == 0)
        return;
    cells[index].unwritten = cells[index].combine == TRACE_BALANCE
                                 ? cells[index].unwritten + amount
                                 : saturating_add(cells[index].unwritten, amount);
    cells[index].since_reset = saturating_add(cells[index].since_reset, amount);
    changed[index / GROUP] |= bit_of(index);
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
    FOR_EACH_THREAD (thread)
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
        for (uint64_t bits = changed[group]; bits != 0; bits &= bits - 1) {
            size_t index = group * GROUP + (size_t)__builtin_ctzll(bits);
            if (cells[index].ref == 0)
                continue;
            if (cells[index].combine == TRACE_SUM)
                trace_write_count(writer, time, cells[index].ref, cells[index].unwritten);
            else if (cells[index].unwritten != 0)
                trace_write_reading(writer, time, cells[index].ref,
                                    (int64_t)cells[index].unwritten);
            mark_written(index);
            any = true;
        }
    }
    return any;
}

void cells_restart(void) {
    FOR_EACH_THREAD (thread)
        cells_harvest(thread);
    for (size_t index = 0; index < count; index++)
        cells[index].unwritten = cells[index].since_reset = cells[index].ref = 0;
    for (size_t group = 0; group < changed_capacity; group++)
        changed[group] = 0;
}

/* The old block is harvested rather than copied, so that unused pages stay unmapped. */
static void grow_block(struct thread *thread, uint32_t index) {
    size_t size = GROUP;
    while (size <= index)
        size *= 2;
    uint64_t *block = state_allocate(2 * size * sizeof *block);
    if (!block)
        return;
    cells_harvest(thread);
    uint64_t *old = thread->cells;
    thread->cells = block;
    CRASH_FENCE();
    thread->cell_count = size;
    free(old);
}

void cells_reach(struct thread *thread, uint32_t index) {
    if (index >= thread->cell_count && (index < count || index < SINKS))
        grow_block(thread, index);
    jitstat_thread_v1.cells = thread->cells;
    jitstat_thread_v1.cell_count = (uint32_t)thread->cell_count;
}
