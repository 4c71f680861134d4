/* Decodes one chunk of a Flight Recorder file, which describes itself.
 *
 * A chunk is a header and then records. A metadata record names every type and its fields.
 * Checkpoint records hold pools of constants, which fields refer to by number. Every other record
 * is an event. Nothing here knows a type but the primitive ones, so a new JDK's fields do no harm.
 *
 * Values are not copied: a value is a type and a place in the chunk. Asking a missing value for a
 * field gives a missing value, and for a number or a text gives 0 or "". */
#ifndef VIEWER_VMS_HOTSPOT_JFR_CHUNK_H
#define VIEWER_VMS_HOTSPOT_JFR_CHUNK_H

#include "viewer/vms/hotspot/jfr_types.h"

enum { JFR_HEADER_BYTES = 68 };

struct jfr_header {
    uint32_t major;
    uint64_t size;
    uint64_t start_unix_ns;
    uint64_t duration;
    uint64_t start_ticks;
    uint64_t ticks_per_second;
    bool is_finished; /* or else its JVM was still writing it */
};

/* False unless the bytes are a chunk's header. */
bool jfr_header_read(const uint8_t *bytes, struct jfr_header *header);

struct jfr_chunk;

struct jfr_value {
    const struct jfr_chunk *chunk;
    const struct jfr_type *type; /* NULL if the value is missing */
    const uint8_t *at;           /* also tells one constant from another */
    uint64_t count;              /* of an array: the items from this one on */
};

/* The bytes must outlive the chunk. `types` holds those of the chunk before, or NULL, and is given
 * this chunk's own if it has any. NULL if there are no types. */
struct jfr_chunk *jfr_chunk_new(const uint8_t *bytes, size_t size, struct jfr_types **types);
void jfr_chunk_free(struct jfr_chunk *chunk);

/* How many records could not be decoded. All that follows a record of an impossible size is one. */
uint64_t jfr_chunk_damage(const struct jfr_chunk *chunk);

typedef void jfr_visitor(void *context, struct jfr_value event);

/* Visits each event of a type, such as "jdk.Compilation". Returns how many there were.
 * `visit` may be NULL. */
uint64_t jfr_each_event(const struct jfr_chunk *chunk, const char *name, jfr_visitor *visit,
                        void *context);

/* A constant is looked up. An array gives its first item, and jfr_next the others. */
struct jfr_value jfr_field(struct jfr_value value, const char *name);
struct jfr_value jfr_next(struct jfr_value item);

/* A field of a value. A text may be wrapped in types of one field, as a symbol is. */
int64_t jfr_number(struct jfr_value value, const char *name);
double jfr_fraction(struct jfr_value value, const char *name);
char *jfr_text(struct jfr_value value, const char *name);

#endif
