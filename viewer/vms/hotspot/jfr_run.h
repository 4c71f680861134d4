/* One JVM's recording, as far as it has been read. */
#ifndef VIEWER_VMS_HOTSPOT_JFR_RUN_H
#define VIEWER_VMS_HOTSPOT_JFR_RUN_H

#include "viewer/base/hash.h"
#include "viewer/import/output.h"
#include "viewer/vms/hotspot/causes.h"
#include "viewer/vms/hotspot/jfr_chunk.h"

struct jfr_totals {
    uint64_t samples;
    uint64_t waits;
    uint64_t compilations;
    uint64_t deoptimisations;
    uint64_t collections;
};

struct jfr_run {
    struct output *output;
    struct jfr_totals *totals;
    struct jfr_header header; /* of the chunk being read */
    uint64_t start_unix_ns;   /* of the first */
    uint64_t end;
    uint64_t cpu;    /* used since the start */
    uint64_t unseen; /* the part of that which Java threads used and no sample has */
    struct java_tiers tiers;
    struct jfr_stacks *stacks;
    struct jfr_weights *weights; /* NULL unless jitview read the JVM's clocks */
    bool wants_allocations;
    bool has_left_out_wall;
    uint64_t program_compiled; /* when C2 first took up a method from outside the JDK's core */

    /* For jfr_load.c. */
    uint64_t cpus;
    uint64_t online_cpus; /* 0 if that is not known */
    struct trace_optional load_time;
};

uint64_t jfr_nanoseconds(const struct jfr_run *run, int64_t ticks);

/* When an event began, on the trace's clock. */
uint64_t jfr_start(struct jfr_run *run, struct jfr_value event);

/* When it ended. */
uint64_t jfr_end(struct jfr_run *run, struct jfr_value event);

void jfr_load_read(struct jfr_run *run, const struct jfr_chunk *chunk);
void jfr_waits_read(struct jfr_run *run, const struct jfr_chunk *chunk);

/* Samples, allocations and exceptions. */
struct jfr_samples *jfr_samples_new(struct jfr_run *run);
void jfr_samples_read(struct jfr_samples *samples, const struct jfr_chunk *chunk, bool is_first);

/* Compilations, inlining and deoptimisations. */
struct jfr_code *jfr_code_new(struct jfr_run *run);
void jfr_code_read(struct jfr_code *code, const struct jfr_chunk *chunk);

/* Collections, with their pauses and phases. */
struct jfr_pauses *jfr_pauses_new(struct jfr_run *run);
void jfr_pauses_read(struct jfr_pauses *pauses, const struct jfr_chunk *chunk);

/* Each writes what it could not know until the end, and frees itself. */
void jfr_samples_finish(struct jfr_samples *samples);
void jfr_code_finish(struct jfr_code *code);
void jfr_pauses_finish(struct jfr_pauses *pauses);

#endif
