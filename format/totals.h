/* Writes a process's totals now and then, so that a reader can start near where it wants to. */
#ifndef FORMAT_TOTALS_H
#define FORMAT_TOTALS_H

#include "format/writer.h"

/* Call it after each flush, on a writer that has had a ledger since before its header. It writes
 * once the trace has grown by sixteen times what the totals take, and by at least 256 KiB. */
void trace_write_totals_if_due(struct trace_writer *writer);

#endif
