/* Everything that the host has defined. A forked child writes it all again. */
#ifndef RECORDER_DEFINITIONS_H
#define RECORDER_DEFINITIONS_H

#include "format/catalog.h"
#include "jitstat.h"

struct trace_catalog *definitions_catalog(void);

/* NULL once the session has failed. */
struct trace_entry *definitions_add(const struct trace_event *event);

/* These give a cell's index, or 0. */
uint32_t definitions_add_cell(struct trace_cell cell);
uint32_t definitions_find_cell(struct trace_cell cell);

/* Adds `cell` while `group` has fewer than `limit` members, and after that gives 0. `group` is any
 * value that its members share, and is never written to the trace. */
uint32_t definitions_add_member(struct trace_cell cell, struct trace_cell group, uint64_t limit);

/* A definition that is the recorder's own business, with a note. */
struct trace_entry *definitions_add_private(const struct trace_event *event);

/* NULL for a zeroed handle. */
const struct trace_event *definitions_site(jitstat_site site);

/* These take the lock themselves, and give 0 on failure. The first gives the ref, which for a site
 * is that of its fast cell. The second gives the index. */
uint32_t define_ref(const struct trace_event *event);
uint32_t define_cell(struct trace_cell cell);

#endif
