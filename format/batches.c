/* Nearly all of a long trace is batches, and nearly all of a batch is small integers. Reading those
 * straight from the bytes is several times as fast as having msgpack-c build an object for each. */
#include "format/decoder.h"

struct cursor {
    const uint8_t *at;
    const uint8_t *end;
};

enum {
    FIXARRAY = 0x90,
    UINT8 = 0xcc,
    INT8 = 0xd0,
    INT64 = 0xd3,
    ARRAY16 = 0xdc,
    ARRAY32 = 0xdd,
    NEGATIVE_FIXINT = 0xe0
};

enum sign { NO_INTEGER, POSITIVE, NEGATIVE };

static inline bool take_big_endian(struct cursor *cursor, unsigned size, uint64_t *number) {
    if ((size_t)(cursor->end - cursor->at) <= size)
        return false;
    *number = 0;
    for (unsigned i = 1; i <= size; i++)
        *number = *number << 8 | cursor->at[i];
    cursor->at += size + 1;
    return true;
}

static inline enum sign take_integer(struct cursor *cursor, uint64_t *number) {
    if (cursor->at == cursor->end)
        return NO_INTEGER;
    uint8_t tag = *cursor->at;
    if (tag < 0x80 || tag >= NEGATIVE_FIXINT) {
        *number = (uint64_t)(int64_t)(int8_t)tag;
        cursor->at++;
        return tag < 0x80 ? POSITIVE : NEGATIVE;
    }
    unsigned size = 1U << (tag & 3);
    if (tag < UINT8 || tag > INT64 || !take_big_endian(cursor, size, number))
        return NO_INTEGER;
    unsigned sign_bit = (8 * size - 1) % 64;
    if (tag < INT8 || *number >> sign_bit == 0)
        return POSITIVE;
    *number |= UINT64_MAX << sign_bit;
    return NEGATIVE;
}

static inline bool take_between(struct cursor *cursor, uint64_t least, uint64_t most,
                                uint64_t *number) {
    return take_integer(cursor, number) == POSITIVE && *number >= least && *number <= most;
}

/* No item takes less than a byte, so a length that the bytes cannot hold is refused here. */
static bool take_array(struct cursor *cursor, uint64_t *size) {
    if (cursor->at == cursor->end)
        return false;
    uint8_t tag = *cursor->at;
    if ((tag & 0xf0) == FIXARRAY)
        *size = *cursor->at++ & 0xf;
    else if ((tag != ARRAY16 && tag != ARRAY32) ||
             !take_big_endian(cursor, tag == ARRAY16 ? 2 : 4, size))
        return false;
    return *size <= (size_t)(cursor->end - cursor->at);
}

static bool take_counts(struct trace_decoder *decoder, struct cursor *cursor,
                        struct trace_counts *counts) {
    uint64_t size = 0;
    if (!take_between(cursor, 0, TRACE_MAX_TIME, &counts->time) || !take_array(cursor, &size) ||
        size % 2 != 0)
        return false;
    struct trace_count *items = trace_allocate(decoder, size / 2, sizeof *items);
    *counts = (struct trace_counts){counts->time, 0, items, size / 2};
    uint64_t cell = 0;
    for (size_t i = 0; items && i < size / 2; i++) {
        uint64_t step = 0;
        uint64_t value = 0;
        enum sign direction = take_integer(cursor, &step);
        enum sign sign = take_integer(cursor, &value);
        cell += step;
        if (direction != ((int64_t)step < 0 ? NEGATIVE : POSITIVE) || sign == NO_INTEGER ||
            cell - 1 >= decoder->refs[TRACE_CELL])
            return false;
        items[i] = (struct trace_count){(uint32_t)cell, sign == NEGATIVE, value};
    }
    return items != NULL;
}

static bool take_stack(struct trace_decoder *decoder, struct cursor *cursor,
                       struct trace_spans *spans) {
    uint64_t size = 0;
    if (!take_array(cursor, &size) || size % 2 != 0 || size / 2 > TRACE_MAX_DEPTH)
        return false;
    struct trace_frame *stack = trace_allocate(decoder, size / 2, sizeof *stack);
    spans->stack = stack;
    spans->depth = size / 2;
    for (size_t i = 0; stack && i < size / 2; i++) {
        uint64_t phase = 0;
        if (!take_between(cursor, 1, decoder->refs[TRACE_PHASE], &phase) ||
            !take_between(cursor, 0, TRACE_MAX_TIME, &stack[i].start))
            return false;
        stack[i].phase = (uint32_t)phase;
    }
    return stack != NULL;
}

/* The size of the step, or 0. Its cursor is passed by value, so the caller's can stay in registers.
 */
static size_t take_detailed_step(struct trace_decoder *decoder, struct cursor cursor,
                                 struct trace_step *step, uint64_t *elapsed) {
    msgpack_object value;
    size_t size = 0;
    msgpack_unpack_return result = msgpack_unpack(
        (const char *)cursor.at, (size_t)(cursor.end - cursor.at), &size, &decoder->zone, &value);
    bool is_whole = result == MSGPACK_UNPACK_SUCCESS || result == MSGPACK_UNPACK_EXTRA_BYTES;
    return is_whole && trace_decode_step(decoder, &value, step, elapsed) ? size : 0;
}

/* Where steps are skipped, each is put in the one place and only the time moves on. */
static bool take_steps(struct trace_decoder *decoder, struct cursor *shared,
                       struct trace_spans *spans) {
    uint64_t size = 0;
    size_t stride = !decoder->skips_steps;
    struct trace_step *steps = take_array(shared, &size)
                                   ? trace_allocate(decoder, size * stride + 1, sizeof *steps)
                                   : NULL;
    if (!steps)
        return false;
    struct cursor cursor = *shared;
    struct trace_step *step = steps;
    uint64_t time = spans->time;
    uint64_t phases = decoder->refs[TRACE_PHASE];
    for (uint64_t i = 0; i < size; i++, step += stride) {
        uint64_t number = 0;
        uint64_t elapsed = 0;
        enum sign sign = take_integer(&cursor, &number);
        if (sign == NEGATIVE) {
            step->kind = TRACE_STEP_END_INNERMOST;
            elapsed = ~number;
        } else if (sign == POSITIVE) {
            step->kind = TRACE_STEP_BEGIN;
            step->phase = (uint32_t)number;
            if (number - 1 >= phases || ++i == size || take_integer(&cursor, &elapsed) != POSITIVE)
                return false;
        } else {
            uint64_t detailed = 0;
            size_t taken = take_detailed_step(decoder, cursor, step, &detailed);
            if (taken == 0)
                return false;
            cursor.at += taken;
            elapsed = detailed;
        }
        if (elapsed > TRACE_MAX_TIME - time)
            return false;
        step->time = time += elapsed;
    }
    *shared = cursor;
    spans->steps = steps;
    spans->size = (size_t)(step - steps);
    spans->end = time;
    return true;
}

static bool take_spans(struct trace_decoder *decoder, struct cursor *cursor,
                       struct trace_spans *spans) {
    uint64_t thread = 0;
    bool has_thread = take_between(cursor, 1, decoder->refs[TRACE_THREAD], &thread);
    spans->thread = (uint32_t)thread;
    return has_thread && take_between(cursor, 0, TRACE_MAX_TIME, &spans->time) &&
           take_stack(decoder, cursor, spans) && take_steps(decoder, cursor, spans);
}

size_t trace_decode_batch(struct trace_decoder *decoder, const char *bytes, size_t size,
                          struct trace_event *event) {
    const uint8_t *start = (const uint8_t *)bytes;
    bool is_counts = size > 2 && start[0] == (FIXARRAY | 3) && start[1] == TRACE_COUNTS;
    bool is_spans = size > 2 && start[0] == (FIXARRAY | 5) && start[1] == TRACE_SPANS;
    if (!decoder->has_header || !(is_counts || is_spans))
        return 0;
    struct cursor cursor = {start + 2, start + size};
    uint64_t skipped = decoder->skipped;
    event->kind = start[1];
    if (is_counts ? take_counts(decoder, &cursor, &event->counts)
                  : take_spans(decoder, &cursor, &event->spans))
        return (size_t)(cursor.at - start);
    decoder->skipped = skipped;
    return 0;
}
