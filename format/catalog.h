/* A producer's definitions: each gets one ref, however often it is made, and is written once. */
#ifndef FORMAT_CATALOG_H
#define FORMAT_CATALOG_H

#include "format/event.h"
#include "format/writer.h"

/* Never moves. Its texts are terminated copies that the catalog owns. */
struct trace_entry {
    struct trace_entry *next;
    union { /* the producer's own note, zero at first */
        void *pointer;
        uint64_t number;
    } note;
    struct trace_event event;
};

/* Zero it to start. */
struct trace_catalog {
    struct trace_slot *slots;
    size_t capacity;
    size_t size;
    struct trace_entry *first;
    struct trace_entry *last;
    struct trace_entry *written; /* the last one written; NULL writes them all again */
    uint32_t refs[TRACE_KINDS];  /* the highest of each kind */
};

/* Matches on the fields that the schema says identify a definition. NULL if there is none. */
struct trace_entry *trace_catalog_find(const struct trace_catalog *catalog,
                                       const struct trace_event *event);

/* Finds the definition or adds a copy, giving it its ref. A site whose fast_cell is not 0 is given
 * two cells, and a cell's `combine` follows from its kind. NULL sets errno to ENOMEM or, past the
 * format's limit, to EOVERFLOW. */
struct trace_entry *trace_catalog_define(struct trace_catalog *catalog,
                                         const struct trace_event *event);

/* Writes the definitions made since the last call. It does not allocate. */
void trace_catalog_write(struct trace_catalog *catalog, struct trace_writer *writer);

void trace_catalog_clear(struct trace_catalog *catalog);

#endif
