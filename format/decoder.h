/* Turns one msgpack value into one checked event. Private to the reader. */
#ifndef FORMAT_DECODER_H
#define FORMAT_DECODER_H

#include <msgpack.h>

#include "format/event.h"
#include "format/status.h"

struct trace_decoder {
    msgpack_zone zone; /* holds the current event's arrays */
    bool has_header;
    bool is_strict;
    bool skips_steps;
    uint32_t refs[TRACE_KINDS];
    uint64_t skipped;
    enum trace_status status;
    const char *field; /* the one being read, or NULL */
    char problem[160];
};

/* A kind that this version does not know gives TRACE_OK and an event of kind TRACE_KINDS. */
enum trace_status trace_decode(struct trace_decoder *decoder, const msgpack_object *value,
                               struct trace_event *event);

/* A step that is an array. One of an unknown kind still moves the clock, and is given the kind
 * TRACE_STEP_DETAILED_KINDS. */
bool trace_decode_step(struct trace_decoder *decoder, const msgpack_object *value,
                       struct trace_step *step, uint64_t *elapsed);

/* A shortcut for a batch of counts or spans at the start of `bytes`. Returns its size, or 0 for
 * anything else, or anything unusual or wrong, which trace_decode then deals with. */
size_t trace_decode_batch(struct trace_decoder *decoder, const char *bytes, size_t size,
                          struct trace_event *event);

/* From the zone. NULL after a refusal. */
void *trace_allocate(struct trace_decoder *decoder, size_t count, size_t size);

/* Records the status and its cause. Always false. */
__attribute__((format(printf, 3, 4))) bool
trace_refuse(struct trace_decoder *decoder, enum trace_status status, const char *format, ...);

#endif
