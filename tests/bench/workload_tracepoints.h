/* LTTng reads this several times over, to make the probes. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER workload
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "workload_tracepoints.h"

#if !defined(WORKLOAD_TRACEPOINTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define WORKLOAD_TRACEPOINTS_H

#include <lttng/tracepoint.h>

#define EDGE(name)                                                                                 \
    LTTNG_UST_TRACEPOINT_EVENT(                                                                    \
        workload, name, LTTNG_UST_TP_ARGS(int, phase),                                             \
        LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint16_t, phase, phase)))
EDGE(begin)
EDGE(end)

#endif

#include <lttng/tracepoint-event.h>
