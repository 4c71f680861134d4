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

enum { REMEMBERED_STACKS = 4096, FLUSH_NS = 100 * 1000 * 1000 };

struct output {
    struct trace_writer writer;   /* for the current process's counts and spans */
    struct trace_catalog catalog; /* its definitions, which may be amended until it ends */
    uint64_t processes;
    uint64_t incomplete;
    uint64_t skipped;     /* pieces of the logs that were not understood */
    int error;            /* the first errno; what follows it is discarded */
    const char *log_path; /* of the log that is being read */
    char *refusal;        /* why that log cannot be imported, or NULL */

    FILE *trace;
    FILE *spool;
    uint64_t spooled;
    GArray *sections;
    GPtrArray *definitions[TRACE_KINDS]; /* the catalog's events, by kind and then by ref less 1 */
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

/* Ends the import with an error that says more than the importer's usual refusal. */
void output_refuse(struct output *output, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Never NULL: past the format's limits it sets `error` and gives a blank entry. */
struct trace_entry *output_define_in(struct output *output, struct trace_catalog *catalog,
                                     const struct trace_event *event);
uint32_t output_define(struct output *output, const struct trace_event *event);

/* A definition of the current process. For a ref that it does not have, such as 0, a blank one. */
const struct trace_event *output_event(const struct output *output, enum trace_kind kind,
                                       uint32_t ref);

struct trace_entry *output_cell(struct output *output, const struct trace_cell *cell);
uint32_t output_type(struct output *output, struct trace_type type);
uint32_t output_phase(struct output *output, struct trace_text name, enum trace_role role);
uint32_t output_site(struct output *output, uint32_t method, struct trace_optional bc_index);
uint32_t output_stack(struct output *output, uint32_t site, uint32_t callers);
uint32_t output_tier(struct output *output, const char *name, enum trace_tier_kind kind);

uint32_t output_wait_tier(struct output *output, enum trace_tier_kind kind);

/* The one site of a function that has no source, such as a VM's builtin. */
uint32_t output_native_site(struct output *output, struct trace_text name);

/* Each run of digits becomes a star, so that the threads of a pool have one name. Free it. */
char *without_numbers(const char *name);

/* `phase` may be NULL. Past a bound, threads lose the numbers in their names, and then the names.
 */
uint32_t output_labels(struct output *output, const char *thread, const char *phase);

void output_notice(struct output *output, const char *sentence);

/* Says what is known of a unit. Its text may be of any length. */
void output_source(struct output *output, struct trace_source source);

/* Gives a site its bytecode and line, before or after its first use. It does not define it. */
void output_name_site(struct output *output, uint32_t method, uint64_t bc_index,
                      struct trace_text bytecode, uint32_t line);

/* These add to the flush that covers `time`, and may come in any order of time. */
void output_add(struct output *output, uint64_t time, const struct trace_cell *cell,
                uint64_t amount);

/* To a cell of nanoseconds that has at most a name. An amount of 0 defines nothing. */
void output_add_time(struct output *output, uint64_t time, enum trace_cell_kind kind,
                     const char *name, uint64_t nanoseconds);

/* One sample of CPU time. `stack` has the operands and labels. `nanoseconds` is 0 where the VM
 * cannot say what a sample stands for. */
void output_sample(struct output *output, uint64_t time, struct trace_cell stack,
                   uint64_t nanoseconds);

/* An amount of any measure, such as TRACE_CELL_WAITING, at a stack. */
void output_measure(struct output *output, uint64_t time, enum trace_cell_kind kind,
                    struct trace_cell stack, uint64_t amount);

/* An event in a method's history, and its cells. An abort needs a site. */
void output_code(struct output *output, struct trace_code code);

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
