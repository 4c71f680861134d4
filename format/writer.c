#include "format/writer.h"

#include <msgpack.h>

#include "format/schema.h"

/* An event starts below SPILL_BYTES and a batch ends soon after it. What remains of the buffer
 * holds the largest event (three names, or a full stack and two), so no store checks for room. */
enum { SPILL_BYTES = 192 * 1024, BATCH_ITEMS = 3072, ARRAY16 = 0xdc };

/* Flattened, the packer's callback becomes a plain store. */
#define HOT __attribute__((flatten))

static int append(void *data, const char *bytes, size_t size) {
    struct trace_writer *writer = data;
    size_t used = writer->used;
    memcpy(writer->bytes + used, bytes, size);
    writer->used = used + size;
    return 0;
}

#define PACKER(writer) (&(msgpack_packer){(writer), append})

static void pack_text(struct trace_writer *writer, struct trace_text text) {
    size_t size = text.size < TRACE_MAX_NAME ? text.size : TRACE_MAX_NAME;
    msgpack_pack_str(PACKER(writer), size);
    if (size > 0)
        msgpack_pack_str_body(PACKER(writer), text.data, size);
}

static void pack_texts(struct trace_writer *writer, struct trace_texts texts) {
    size_t kept = 0;
    size_t bytes = 0;
    while (kept < texts.size && kept < TRACE_MAX_LIST &&
           bytes + texts.items[kept].size <= TRACE_MAX_NAME)
        bytes += texts.items[kept++].size;
    msgpack_pack_array(PACKER(writer), kept);
    for (size_t i = 0; i < kept; i++)
        pack_text(writer, texts.items[i]);
}

static void pack_refs(struct trace_writer *writer, struct trace_refs refs) {
    size_t kept = refs.size < TRACE_MAX_LIST ? refs.size : TRACE_MAX_LIST;
    msgpack_pack_array(PACKER(writer), kept);
    for (size_t i = 0; i < kept; i++)
        msgpack_pack_uint32(PACKER(writer), refs.items[i]);
}

static void pack_numbers(struct trace_writer *writer, struct trace_numbers numbers) {
    msgpack_pack_array(PACKER(writer), numbers.size);
    for (size_t i = 0; i < numbers.size; i++)
        msgpack_pack_uint64(PACKER(writer), numbers.items[i]);
}

static void pack_optional(struct trace_writer *writer, struct trace_optional optional) {
    if (optional.known)
        msgpack_pack_uint64(PACKER(writer), optional.value);
    else
        msgpack_pack_nil(PACKER(writer));
}

static bool is_default(struct trace_field field, const void *base) {
    const void *value = (const char *)base + field.offset;
    switch (field.type) {
    case TRACE_FIELD_TEXT:
        return ((const struct trace_text *)value)->size == 0;
    case TRACE_FIELD_OPTIONAL:
        return !((const struct trace_optional *)value)->known;
    case TRACE_FIELD_U64:
        return *(const uint64_t *)value == 0;
    default:
        return *(const uint32_t *)value == 0;
    }
}

/* Fields at the end that may be absent, and say nothing, are left out. */
static size_t fields_to_write(const struct trace_schema *schema, const void *base) {
    size_t count = schema->size;
    while (count > schema->required && is_default(schema->fields[count - 1], base))
        count--;
    return count;
}

static void pack_fields(struct trace_writer *writer, const struct trace_schema *schema,
                        const void *base) {
    for (size_t i = 0, count = fields_to_write(schema, base); i < count; i++) {
        const void *value = (const char *)base + schema->fields[i].offset;
        switch (schema->fields[i].type) {
        case TRACE_FIELD_U64:
        case TRACE_FIELD_TIME:
            msgpack_pack_uint64(PACKER(writer), *(const uint64_t *)value);
            break;
        case TRACE_FIELD_I64:
            msgpack_pack_int64(PACKER(writer), *(const int64_t *)value);
            break;
        case TRACE_FIELD_OPTIONAL:
            pack_optional(writer, *(const struct trace_optional *)value);
            break;
        case TRACE_FIELD_TEXT:
            pack_text(writer, *(const struct trace_text *)value);
            break;
        case TRACE_FIELD_TEXTS:
            pack_texts(writer, *(const struct trace_texts *)value);
            break;
        case TRACE_FIELD_NUMBERS:
            pack_numbers(writer, *(const struct trace_numbers *)value);
            break;
        case TRACE_FIELD_REFS:
            pack_refs(writer, *(const struct trace_refs *)value);
            break;
        default:
            msgpack_pack_uint32(PACKER(writer), *(const uint32_t *)value);
        }
    }
}

void trace_writer_end_batch(struct trace_writer *writer) {
    if (writer->batch.kind == TRACE_HEADER)
        return;
    writer->bytes[writer->batch.length_at] = (char)(writer->batch.items >> 8);
    writer->bytes[writer->batch.length_at + 1] = (char)writer->batch.items;
    writer->batch.kind = TRACE_HEADER;
    writer->batch.lane = NULL;
}

void trace_writer_init(struct trace_writer *writer, trace_sink *sink, void *context) {
    memset(writer, 0, offsetof(struct trace_writer, bytes));
    writer->sink = sink;
    writer->context = context;
}

bool trace_writer_flush(struct trace_writer *writer) {
    trace_writer_end_batch(writer);
    if (writer->used > 0 && !writer->failed)
        writer->failed = !writer->sink(writer->context, writer->bytes, writer->used);
    writer->handed_over += writer->used;
    writer->used = 0;
    return !writer->failed;
}

static void start_event(struct trace_writer *writer, const struct trace_event *event,
                        size_t arrays) {
    const struct trace_schema *schema = &trace_event_schemas[event->kind];
    trace_writer_end_batch(writer);
    if (writer->used >= SPILL_BYTES)
        trace_writer_flush(writer);
    msgpack_pack_array(PACKER(writer), 1 + fields_to_write(schema, event) + arrays);
    if (event->kind == TRACE_HEADER)
        pack_text(writer, trace_text_of(TRACE_FORMAT_NAME));
    else
        msgpack_pack_uint32(PACKER(writer), event->kind);
    pack_fields(writer, schema, event);
}

void trace_write(struct trace_writer *writer, const struct trace_event *event) {
    struct trace_event versioned = *event;
    if (event->kind == TRACE_HEADER) {
        versioned.header.major = TRACE_MAJOR_VERSION;
        versioned.header.minor = event->header.minor ? event->header.minor : TRACE_MINOR_VERSION;
    }
    uint64_t start = trace_writer_position(writer);
    start_event(writer, &versioned, 0);
    if (writer->ledger)
        ledger_note_event(writer->ledger, event, start, trace_writer_position(writer));
}

/* The length is not known yet, so it takes the 16-bit form and is filled in at the end. */
static void open_items(struct trace_writer *writer, enum trace_kind kind, uint64_t time,
                       uint32_t limit) {
    writer->bytes[writer->used] = (char)ARRAY16;
    writer->batch.length_at = writer->used + 1;
    writer->used += 3;
    writer->batch.kind = kind;
    writer->batch.time = time;
    writer->batch.items = 0;
    writer->batch.item_limit = limit;
    writer->batch.cell = 0;
}

static bool batch_is_full(const struct trace_writer *writer) {
    return writer->batch.items >= writer->batch.item_limit || writer->used >= SPILL_BYTES;
}

void trace_write_heartbeat(struct trace_writer *writer, uint64_t time) {
    if (writer->batch.kind == TRACE_COUNTS && writer->batch.time == time && !batch_is_full(writer))
        return;
    start_event(writer, &(struct trace_event){.kind = TRACE_COUNTS, .counts.time = time}, 1);
    open_items(writer, TRACE_COUNTS, time, BATCH_ITEMS);
    if (writer->ledger)
        ledger_note_flush(writer->ledger, time);
}

HOT static void pack_count(struct trace_writer *writer, struct trace_count count) {
    msgpack_pack_int64(PACKER(writer), (int64_t)count.cell - writer->batch.cell);
    if (count.negative)
        msgpack_pack_int64(PACKER(writer), (int64_t)count.value);
    else
        msgpack_pack_uint64(PACKER(writer), count.value);
    writer->batch.cell = count.cell;
    writer->batch.items += 2;
}

static void add_to_flush(struct trace_writer *writer, uint64_t time, struct trace_count count) {
    trace_write_heartbeat(writer, time);
    pack_count(writer, count);
    if (writer->ledger)
        ledger_note_count(writer->ledger, count.cell, count.value);
}

void trace_write_count(struct trace_writer *writer, uint64_t time, uint32_t cell, uint64_t value) {
    add_to_flush(writer, time, (struct trace_count){cell, false, value});
}

void trace_write_reading(struct trace_writer *writer, uint64_t time, uint32_t cell, int64_t value) {
    add_to_flush(writer, time, (struct trace_count){cell, value < 0, (uint64_t)value});
}

void trace_write_total(struct trace_writer *writer, uint64_t time, uint32_t age,
                       struct trace_count total) {
    if (writer->batch.kind != TRACE_TOTALS || writer->batch.time != time ||
        writer->batch.age != age || batch_is_full(writer)) {
        start_event(writer, &(struct trace_event){.kind = TRACE_TOTALS, .counts = {time, age}}, 1);
        open_items(writer, TRACE_TOTALS, time, BATCH_ITEMS);
        writer->batch.age = age;
    }
    pack_count(writer, total);
}

__attribute__((noinline)) static void open_spans(struct trace_writer *writer,
                                                 const struct trace_lane *lane, uint64_t time) {
    struct trace_event event = {.kind = TRACE_SPANS,
                                .spans = {.thread = lane->thread, .time = time}};
    start_event(writer, &event, 2);
    msgpack_pack_array(PACKER(writer), 2 * (size_t)lane->depth);
    for (uint32_t i = 0; i < lane->depth; i++) {
        msgpack_pack_uint32(PACKER(writer), lane->stack[i].phase);
        msgpack_pack_uint64(PACKER(writer), lane->stack[i].start);
    }
    /* A deep stack gets a longer batch, so that repeating it stays a small share of the trace. */
    open_items(writer, TRACE_SPANS, time, BATCH_ITEMS + 12 * lane->depth);
    writer->batch.lane = lane;
}

/* Returns the time since the last step. A clock that steps back starts a new batch. */
static uint64_t advance(struct trace_writer *writer, const struct trace_lane *lane, uint64_t time) {
    if (writer->batch.lane != lane || time < writer->batch.time || batch_is_full(writer))
        open_spans(writer, lane, time);
    uint64_t elapsed = time - writer->batch.time;
    writer->batch.time = time;
    return elapsed;
}

__attribute__((noinline)) void trace_write_step(struct trace_writer *writer,
                                                struct trace_lane *lane, uint64_t time,
                                                enum trace_step_kind kind,
                                                const struct trace_detail *detail) {
    const struct trace_schema *schema = &trace_step_schemas[kind];
    uint64_t elapsed = advance(writer, lane, time);
    msgpack_pack_array(PACKER(writer), 2 + fields_to_write(schema, detail));
    msgpack_pack_uint32(PACKER(writer), kind);
    msgpack_pack_uint64(PACKER(writer), elapsed);
    pack_fields(writer, schema, detail);
    writer->batch.items++;
    if (kind == TRACE_STEP_THREAD_EXIT)
        lane->depth = 0;
}

static uint64_t phase_bit(uint32_t phase) {
    return UINT64_C(1) << phase % 64;
}

HOT void trace_write_begin(struct trace_writer *writer, struct trace_lane *lane, uint64_t time,
                           uint32_t phase) {
    if (lane->depth == TRACE_MAX_DEPTH) {
        lane->too_deep_phases =
            (lane->too_deep++ > 0 ? lane->too_deep_phases : 0) | phase_bit(phase);
        trace_write_step(writer, lane, time, TRACE_STEP_TOO_DEEP, &(struct trace_detail){0});
        return;
    }
    uint64_t elapsed = advance(writer, lane, time);
    msgpack_pack_uint32(PACKER(writer), phase);
    msgpack_pack_uint64(PACKER(writer), elapsed);
    writer->batch.items += 2;
    lane->stack[lane->depth++] = (struct trace_frame){phase, time};
}

static void end_outer(struct trace_writer *writer, struct trace_lane *lane, uint64_t time,
                      uint32_t phase) {
    trace_write_step(writer, lane, time, TRACE_STEP_END_OUTER,
                     &(struct trace_detail){.phase = phase});
    for (uint32_t depth = lane->depth; depth > 0; depth--) {
        if (lane->stack[depth - 1].phase == phase) {
            lane->depth = depth - 1;
            lane->too_deep = 0;
            return;
        }
    }
}

HOT void trace_write_end(struct trace_writer *writer, struct trace_lane *lane, uint64_t time,
                         uint32_t phase) {
    if (lane->too_deep > 0 && (lane->too_deep_phases & phase_bit(phase))) {
        lane->too_deep--;
    } else if (lane->too_deep == 0 && lane->depth > 0 &&
               lane->stack[lane->depth - 1].phase == phase) {
        int64_t item = -1 - (int64_t)advance(writer, lane, time);
        msgpack_pack_int64(PACKER(writer), item);
        writer->batch.items++;
        lane->depth--;
    } else {
        end_outer(writer, lane, time, phase);
    }
}
