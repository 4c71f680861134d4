/* Builds the trace, one process after another.
 *
 * A log names some things only after it has counted them, so counts and spans wait in a temporary
 * file, and a process's definitions are written ahead of them when the process ends. */
#ifndef VIEWER_IMPORT_OUTPUT_H
#define VIEWER_IMPORT_OUTPUT_H

#include <glib.h>
#include <stdio.h>

#include "format/catalog.h"
#include "format/writer.h"

enum { REMEMBERED_STACKS = 4096 };

struct output {
    struct trace_writer writer;   /* for the current process's counts and spans */
    struct trace_catalog catalog; /* its definitions, which may be amended until it ends */
    uint64_t processes;
    uint64_t incomplete;
    uint64_t skipped; /* pieces of the logs that were not understood */
    int error;        /* the first errno; what follows it is discarded */

    FILE *trace;
    FILE *spool;
    uint64_t spooled;
    GArray *sections;
    struct trace_catalog site_names;
    GStringChunk *bytecodes;
    struct trace_entry refused;
    struct gathered *gathered;
    struct {
        struct trace_stack stack;
        uint32_t ref;
    } stacks[REMEMBERED_STACKS]; /* samples ask for the same few again and again */
};

struct process {
    struct trace_header header;
    const char *vm;
    const char *meaning;
    uint64_t end;
    bool complete;
};

struct output *output_new(void);
void output_free(struct output *output);

/* Never NULL: past the format's limits it sets `error` and gives a blank entry. */
struct trace_entry *output_define_in(struct output *output, struct trace_catalog *catalog,
                                     const struct trace_event *event);
uint32_t output_define(struct output *output, const struct trace_event *event);
struct trace_entry *output_cell(struct output *output, const struct trace_cell *cell);
uint32_t output_type(struct output *output, struct trace_type type);
uint32_t output_phase(struct output *output, struct trace_text name, enum trace_role role);
uint32_t output_site(struct output *output, uint32_t method, struct trace_optional bc_index);
uint32_t output_stack(struct output *output, uint32_t site, uint32_t callers);
uint32_t output_tier(struct output *output, const char *name, enum trace_tier_kind kind);

/* Says what is known of a unit. Its text may be of any length. */
void output_source(struct output *output, struct trace_source source);

/* Gives a site its bytecode and line, before or after its first use. It does not define it. */
void output_name_site(struct output *output, uint32_t method, uint64_t bc_index,
                      struct trace_text bytecode, uint32_t line);

/* Adds to the counter "group/name". */
void output_count(struct output *output, uint64_t time, const char *group, const char *name,
                  enum trace_unit unit, uint64_t amount);

/* Attributes of an open span, or of the lane's innermost if `span` is 0. */
void output_set_text(struct output *output, struct trace_lane *lane, uint64_t time, uint64_t span,
                     const char *key, struct trace_text text);
void output_set_number(struct output *output, struct trace_lane *lane, uint64_t time, uint64_t span,
                       const char *key, uint64_t number);

/* For a log that is not in order of time: what is written from now on is sorted to `time`. */
void output_start_section(struct output *output, uint64_t time);
uint64_t output_section(const struct output *output);

void output_end_process(struct output *output, const struct process *process);

static inline uint64_t time_after(uint64_t time, uint64_t nanoseconds) {
    return MIN(saturating_add(time, nanoseconds), TRACE_MAX_TIME);
}

/* The ending of an English noun for this count. */
static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

#endif
