#include "format/decoder.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "format/schema.h"

static const char *name_of(enum trace_kind kind) {
    return trace_event_schemas[kind].name;
}

bool trace_refuse(struct trace_decoder *decoder, enum trace_status status, const char *format,
                  ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(decoder->problem, sizeof decoder->problem, format, arguments);
    va_end(arguments);
    decoder->status = status;
    return false;
}

static bool damaged(struct trace_decoder *decoder, const char *expected) {
    trace_refuse(decoder, TRACE_DAMAGED, "expected %s", expected);
    return false;
}

static bool within(struct trace_decoder *decoder, uint64_t size, unsigned limit, const char *what) {
    return size <= limit ||
           trace_refuse(decoder, TRACE_PAST_LIMIT, "past the limit of %u %s", limit, what);
}

void *trace_allocate(struct trace_decoder *decoder, size_t count, size_t size) {
    void *memory = msgpack_zone_malloc(&decoder->zone, count * size + 1);
    if (!memory)
        trace_refuse(decoder, TRACE_UNREADABLE, "out of memory");
    return memory;
}

/* JavaScript's libraries write a whole number past 2^32 as a float. Other values are unchanged. */
static msgpack_object whole(const msgpack_object *value) {
    if (__builtin_expect(
            value->type != MSGPACK_OBJECT_FLOAT64 && value->type != MSGPACK_OBJECT_FLOAT32, 1))
        return *value;
    double real = value->via.f64;
    if (real >= 0 && real < 0x1p64 && real == (double)(uint64_t)real)
        return (msgpack_object){MSGPACK_OBJECT_POSITIVE_INTEGER, .via.u64 = (uint64_t)real};
    if (real < 0 && real >= -0x1p63 && real == (double)(int64_t)real)
        return (msgpack_object){MSGPACK_OBJECT_NEGATIVE_INTEGER, .via.i64 = (int64_t)real};
    return *value;
}

static bool read_unsigned(struct trace_decoder *decoder, const msgpack_object *value, uint64_t most,
                          uint64_t *number) {
    msgpack_object integer = whole(value);
    if (integer.type != MSGPACK_OBJECT_POSITIVE_INTEGER || integer.via.u64 > most)
        return damaged(decoder, "an unsigned integer in range");
    *number = integer.via.u64;
    return true;
}

static bool read_u32(struct trace_decoder *decoder, const msgpack_object *value, uint32_t *number) {
    uint64_t wide = 0;
    bool valid = read_unsigned(decoder, value, UINT32_MAX, &wide);
    *number = (uint32_t)wide;
    return valid;
}

static bool read_signed(struct trace_decoder *decoder, const msgpack_object *value,
                        int64_t *number) {
    msgpack_object integer = whole(value);
    if (integer.type != MSGPACK_OBJECT_NEGATIVE_INTEGER &&
        (integer.type != MSGPACK_OBJECT_POSITIVE_INTEGER || integer.via.u64 > INT64_MAX))
        return damaged(decoder, "a signed 64-bit integer");
    *number = integer.via.i64;
    return true;
}

static bool is_defined(struct trace_decoder *decoder, enum trace_kind kind, uint64_t ref,
                       bool may_be_zero) {
    return (ref <= decoder->refs[kind] && (ref > 0 || may_be_zero)) ||
           trace_refuse(decoder, TRACE_DAMAGED, "%s %" PRIu64 " is not defined", name_of(kind),
                        ref);
}

static bool read_text(struct trace_decoder *decoder, const msgpack_object *value,
                      struct trace_text *text) {
    if (value->type == MSGPACK_OBJECT_STR)
        *text = (struct trace_text){value->via.str.ptr, value->via.str.size};
    else if (value->type == MSGPACK_OBJECT_BIN)
        *text = (struct trace_text){value->via.bin.ptr, value->via.bin.size};
    else
        return damaged(decoder, "a string");
    if (text->size == 0) /* msgpack-c gives NULL, which memcpy and GLib do not take */
        text->data = "";
    return within(decoder, text->size, TRACE_MAX_NAME, "bytes in a name");
}

static bool is_array(struct trace_decoder *decoder, const msgpack_object *value) {
    return value->type == MSGPACK_OBJECT_ARRAY || damaged(decoder, "an array");
}

static bool is_list(struct trace_decoder *decoder, const msgpack_object *value) {
    return is_array(decoder, value) &&
           within(decoder, value->via.array.size, TRACE_MAX_LIST, "items in a list");
}

static bool is_pairs(struct trace_decoder *decoder, const msgpack_object *value) {
    return is_array(decoder, value) &&
           (value->via.array.size % 2 == 0 || damaged(decoder, "whole pairs"));
}

static bool read_texts(struct trace_decoder *decoder, msgpack_object_array array,
                       struct trace_texts *texts) {
    struct trace_text *items = trace_allocate(decoder, array.size, sizeof *items);
    *texts = (struct trace_texts){items, array.size};
    for (size_t i = 0; items && i < array.size; i++)
        if (!read_text(decoder, &array.ptr[i], &items[i]))
            return false;
    return items != NULL;
}

static bool read_refs(struct trace_decoder *decoder, msgpack_object_array array,
                      enum trace_kind kind, struct trace_refs *refs) {
    uint32_t *items = trace_allocate(decoder, array.size, sizeof *items);
    *refs = (struct trace_refs){items, array.size};
    for (size_t i = 0; items && i < array.size; i++)
        if (!read_u32(decoder, &array.ptr[i], &items[i]) ||
            !is_defined(decoder, kind, items[i], true))
            return false;
    return items != NULL;
}

static bool read_numbers(struct trace_decoder *decoder, msgpack_object_array array,
                         struct trace_numbers *numbers) {
    uint64_t *items = trace_allocate(decoder, array.size, sizeof *items);
    *numbers = (struct trace_numbers){items, array.size};
    for (size_t i = 0; items && i < array.size; i++)
        if (!read_unsigned(decoder, &array.ptr[i], UINT64_MAX, &items[i]))
            return false;
    return items != NULL;
}

static bool read_field(struct trace_decoder *decoder, const msgpack_object *value,
                       struct trace_field field, void *out) {
    struct trace_optional *optional = out;
    switch (field.type) {
    case TRACE_FIELD_U32:
        return read_u32(decoder, value, out);
    case TRACE_FIELD_U64:
        return read_unsigned(decoder, value, UINT64_MAX, out);
    case TRACE_FIELD_I64:
        return read_signed(decoder, value, out);
    case TRACE_FIELD_TIME:
        return read_unsigned(decoder, value, TRACE_MAX_TIME, out);
    case TRACE_FIELD_OPTIONAL:
        *optional = (struct trace_optional){0, value->type != MSGPACK_OBJECT_NIL};
        return !optional->known || read_unsigned(decoder, value, UINT64_MAX, &optional->value);
    case TRACE_FIELD_TEXT:
        return read_text(decoder, value, out);
    case TRACE_FIELD_TEXTS:
        return is_list(decoder, value) && read_texts(decoder, value->via.array, out);
    case TRACE_FIELD_NUMBERS:
        return is_list(decoder, value) && read_numbers(decoder, value->via.array, out);
    case TRACE_FIELD_REFS:
        return is_list(decoder, value) && read_refs(decoder, value->via.array, field.target, out);
    default:
        return read_u32(decoder, value, out) && is_defined(decoder, field.target, *(uint32_t *)out,
                                                           field.type == TRACE_FIELD_REF_OR_ZERO);
    }
}

static const msgpack_object *default_of(struct trace_field field) {
    static const msgpack_object nil = {.type = MSGPACK_OBJECT_NIL};
    static const msgpack_object empty = {.type = MSGPACK_OBJECT_STR};
    static const msgpack_object zero = {.type = MSGPACK_OBJECT_POSITIVE_INTEGER};
    return field.type == TRACE_FIELD_OPTIONAL ? &nil
           : field.type == TRACE_FIELD_TEXT   ? &empty
                                              : &zero;
}

/* Format 1.0 let a producer put anything after an event's fields, so one of the wrong type there
 * is not damage. Nor is a number that would now be a ref to labels, in a trace that has none. */
static bool is_given(const struct trace_decoder *decoder, const msgpack_object *value,
                     struct trace_field field) {
    if (!value || value->type == MSGPACK_OBJECT_NIL)
        return false;
    if (field.target == TRACE_LABELS && decoder->refs[TRACE_LABELS] == 0 && !decoder->is_strict)
        return false;
    bool is_text = value->type == MSGPACK_OBJECT_STR || value->type == MSGPACK_OBJECT_BIN;
    return decoder->is_strict ||
           (field.type == TRACE_FIELD_TEXT ? is_text
                                           : whole(value).type == MSGPACK_OBJECT_POSITIVE_INTEGER);
}

static bool read_fields(struct trace_decoder *decoder, msgpack_object_array array, size_t first,
                        const struct trace_schema *schema, void *base) {
    for (size_t i = 0; i < schema->size; i++) {
        struct trace_field field = schema->fields[i];
        const msgpack_object *value = first + i < array.size ? &array.ptr[first + i] : NULL;
        void *out = (char *)base + field.offset;
        decoder->field = field.name;
        if (i >= schema->required && !is_given(decoder, value, field))
            value = default_of(field);
        if (value ? !read_field(decoder, value, field, out) : !damaged(decoder, "more fields"))
            return false;
    }
    decoder->field = NULL;
    return true;
}

static bool read_counts(struct trace_decoder *decoder, msgpack_object_array array,
                        struct trace_counts *counts) {
    struct trace_count *items = trace_allocate(decoder, array.size / 2, sizeof *items);
    if (!items)
        return false;
    counts->items = items;
    counts->size = array.size / 2;
    uint64_t cell = 0;
    for (size_t i = 0; i < counts->size; i++) {
        msgpack_object value = whole(&array.ptr[2 * i + 1]);
        int64_t step = 0;
        if (!read_signed(decoder, &array.ptr[2 * i], &step))
            return false;
        cell += (uint64_t)step;
        if (!is_defined(decoder, TRACE_CELL, cell, false))
            return false;
        bool negative = value.type == MSGPACK_OBJECT_NEGATIVE_INTEGER;
        if (!negative && value.type != MSGPACK_OBJECT_POSITIVE_INTEGER)
            return damaged(decoder, "an integer");
        items[i] = (struct trace_count){(uint32_t)cell, negative, value.via.u64};
    }
    return true;
}

static bool is_shallow(struct trace_decoder *decoder, uint64_t depth) {
    return within(decoder, depth, TRACE_MAX_DEPTH, "nested phases");
}

static bool read_stack(struct trace_decoder *decoder, msgpack_object_array array,
                       struct trace_spans *spans) {
    spans->depth = array.size / 2;
    struct trace_frame *stack = is_shallow(decoder, spans->depth)
                                    ? trace_allocate(decoder, spans->depth, sizeof *stack)
                                    : NULL;
    spans->stack = stack;
    for (size_t i = 0; stack && i < spans->depth; i++)
        if (!read_u32(decoder, &array.ptr[2 * i], &stack[i].phase) ||
            !is_defined(decoder, TRACE_PHASE, stack[i].phase, false) ||
            !read_unsigned(decoder, &array.ptr[2 * i + 1], TRACE_MAX_TIME, &stack[i].start))
            return false;
    return stack != NULL;
}

bool trace_decode_step(struct trace_decoder *decoder, const msgpack_object *value,
                       struct trace_step *step, uint64_t *elapsed) {
    if (!is_array(decoder, value))
        return false;
    msgpack_object_array array = value->via.array;
    if (array.size < 2)
        return damaged(decoder, "a step's kind and time");
    struct trace_detail *detail = trace_allocate(decoder, 1, sizeof *detail);
    if (!detail || !read_u32(decoder, &array.ptr[0], &step->kind) ||
        !read_unsigned(decoder, &array.ptr[1], UINT64_MAX, elapsed))
        return false;
    *detail = (struct trace_detail){0};
    step->detail = detail;
    if (step->kind >= TRACE_STEP_DETAILED_KINDS) {
        step->kind = TRACE_STEP_DETAILED_KINDS;
        decoder->skipped++;
        return true;
    }
    return read_fields(decoder, array, 2, &trace_step_schemas[step->kind], detail) &&
           is_shallow(decoder, detail->level);
}

static bool read_steps(struct trace_decoder *decoder, msgpack_object_array array,
                       struct trace_spans *spans) {
    struct trace_step *steps = trace_allocate(decoder, array.size, sizeof *steps);
    if (!steps)
        return false;
    struct trace_step *step = steps;
    uint64_t time = spans->time;
    for (size_t i = 0; i < array.size; i++, step++) {
        msgpack_object item = whole(&array.ptr[i]);
        uint64_t elapsed = 0;
        if (item.type == MSGPACK_OBJECT_NEGATIVE_INTEGER) {
            step->kind = TRACE_STEP_END_INNERMOST;
            elapsed = ~item.via.u64;
        } else if (item.type == MSGPACK_OBJECT_POSITIVE_INTEGER) {
            step->kind = TRACE_STEP_BEGIN;
            step->phase = (uint32_t)item.via.u64;
            if (++i == array.size)
                return damaged(decoder, "a time after a phase");
            if (!is_defined(decoder, TRACE_PHASE, item.via.u64, false) ||
                !read_unsigned(decoder, &array.ptr[i], UINT64_MAX, &elapsed))
                return false;
        } else if (!trace_decode_step(decoder, &array.ptr[i], step, &elapsed)) {
            return false;
        }
        if (elapsed > TRACE_MAX_TIME - time)
            return damaged(decoder, "a time in range");
        time += elapsed;
        step->time = time;
    }
    spans->steps = steps;
    spans->size = (size_t)(step - steps);
    spans->end = time;
    return true;
}

static bool is_next(struct trace_decoder *decoder, enum trace_kind kind, uint64_t first,
                    uint64_t last) {
    if (last > trace_ref_limit(kind))
        return trace_refuse(decoder, TRACE_PAST_LIMIT, "past the limit of %u %ss",
                            trace_ref_limit(kind), name_of(kind));
    return first == decoder->refs[kind] + UINT64_C(1) ||
           trace_refuse(decoder, TRACE_DAMAGED, "%s %" PRIu64 " is defined out of order",
                        name_of(kind), first);
}

/* A cell that a later version would understand keeps its ref, and gets the kind TRACE_CELL_KINDS.
 */
static bool check_cell(struct trace_decoder *decoder, struct trace_cell *cell) {
    if (cell->kind >= TRACE_CELL_KINDS || cell->combine > TRACE_BALANCE ||
        cell->unit > TRACE_UNIT_NANOSECONDS) {
        cell->kind = TRACE_CELL_KINDS;
        decoder->skipped++;
        return true;
    }
    const struct trace_cell_schema *schema = &trace_cell_schemas[cell->kind];
    if (cell->combine != schema->combine)
        return damaged(decoder, "the combining rule of the cell's kind");
    return (!schema->owner ||
            is_defined(decoder, schema->owner, cell->owner, schema->may_lack_owner)) &&
           (!schema->context || is_defined(decoder, schema->context, cell->context, true)) &&
           (!schema->subject || is_defined(decoder, schema->subject, cell->subject, true));
}

static bool define(struct trace_decoder *decoder, struct trace_event *event) {
    bool renames_thread =
        event->kind == TRACE_THREAD && event->ref > 0 && event->ref <= decoder->refs[TRACE_THREAD];
    if (renames_thread)
        return true;
    if (!is_next(decoder, event->kind, event->ref, event->ref))
        return false;
    if (event->kind == TRACE_CELL && !check_cell(decoder, &event->cell))
        return false;
    if (event->kind == TRACE_PHASE && event->phase.role >= TRACE_ROLES) {
        event->phase.role = TRACE_ROLE_PLAIN;
        decoder->skipped++;
    }
    if (event->kind == TRACE_CAUSE && event->cause.kind >= TRACE_CAUSE_KINDS) {
        event->cause.kind = TRACE_CAUSE_JIT;
        decoder->skipped++;
    }
    if (event->kind == TRACE_SITE && event->site.fast_cell != 0) {
        if (!is_next(decoder, TRACE_CELL, event->site.fast_cell,
                     event->site.fast_cell + UINT64_C(1)))
            return false;
        decoder->refs[TRACE_CELL] += 2;
    }
    decoder->refs[event->kind]++;
    return true;
}

static bool is_header(const msgpack_object *value) {
    if (value->type != MSGPACK_OBJECT_ARRAY || value->via.array.size < 2)
        return false;
    const msgpack_object *name = value->via.array.ptr;
    return name->type == MSGPACK_OBJECT_STR && name->via.str.size == strlen(TRACE_FORMAT_NAME) &&
           memcmp(name->via.str.ptr, TRACE_FORMAT_NAME, name->via.str.size) == 0;
}

static bool read_header(struct trace_decoder *decoder, msgpack_object_array array,
                        struct trace_event *event) {
    event->kind = TRACE_HEADER;
    if (!read_u32(decoder, &array.ptr[1], &event->header.major))
        return false;
    if (event->header.major > TRACE_MAJOR_VERSION)
        return trace_refuse(decoder, TRACE_TOO_NEW,
                            "format version %u is newer than version %d, which this program reads",
                            event->header.major, TRACE_MAJOR_VERSION);
    if (!read_fields(decoder, array, 1, &trace_event_schemas[TRACE_HEADER], event))
        return false;
    memset(decoder->refs, 0, sizeof decoder->refs);
    decoder->has_header = true;
    return true;
}

static bool skip(struct trace_decoder *decoder, struct trace_event *event) {
    event->kind = TRACE_KINDS;
    decoder->skipped++;
    return true;
}

static bool is_known(uint64_t kind) {
    return kind > TRACE_HEADER && kind < TRACE_KINDS;
}

static bool meets(struct trace_decoder *decoder, const struct trace_requirement *requirement) {
    enum { MOST_QUOTED = 48 };
    struct trace_text name = requirement->name;
    return is_known(requirement->kind) ||
           trace_refuse(decoder, TRACE_TOO_NEW,
                        "it needs a newer program, which understands '%.*s' (event kind %" PRIu64
                        ")",
                        (int)(name.size < MOST_QUOTED ? name.size : MOST_QUOTED), name.data,
                        requirement->kind);
}

static bool read_event(struct trace_decoder *decoder, const msgpack_object *value,
                       struct trace_event *event) {
    if (is_header(value))
        return read_header(decoder, value->via.array, event);
    if (!decoder->has_header)
        return trace_refuse(decoder, TRACE_FOREIGN, "not a jitstat trace");
    if (value->type != MSGPACK_OBJECT_ARRAY || value->via.array.size == 0 ||
        whole(value->via.array.ptr).type != MSGPACK_OBJECT_POSITIVE_INTEGER)
        return damaged(decoder, "an event");
    msgpack_object_array array = value->via.array;
    uint64_t kind = whole(array.ptr).via.u64;
    if (!is_known(kind))
        return skip(decoder, event);
    event->kind = (enum trace_kind)kind;
    if (!read_fields(decoder, array, 1, &trace_event_schemas[kind], event))
        return false;
    if (trace_defines(event->kind))
        return define(decoder, event);
    if (kind == TRACE_REQUIREMENT)
        return meets(decoder, &event->requirement);
    if (kind == TRACE_CODE && event->code.change >= TRACE_CODE_CHANGES)
        return skip(decoder, event);
    size_t first_array = 1 + (size_t)trace_event_schemas[kind].size;
    bool has_counts = kind == TRACE_COUNTS || kind == TRACE_TOTALS;
    if ((has_counts && array.size <= first_array) || (kind == TRACE_SPANS && array.size < 5))
        return damaged(decoder, "more fields");
    if (has_counts)
        return is_pairs(decoder, &array.ptr[first_array]) &&
               read_counts(decoder, array.ptr[first_array].via.array, &event->counts);
    if (kind == TRACE_SPANS)
        return is_pairs(decoder, &array.ptr[3]) &&
               read_stack(decoder, array.ptr[3].via.array, &event->spans) &&
               is_array(decoder, &array.ptr[4]) &&
               read_steps(decoder, array.ptr[4].via.array, &event->spans);
    return true;
}

enum trace_status trace_decode(struct trace_decoder *decoder, const msgpack_object *value,
                               struct trace_event *event) {
    decoder->field = NULL;
    return read_event(decoder, value, event) ? TRACE_OK : decoder->status;
}
