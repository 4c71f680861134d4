/* How reading an event ended. */
#ifndef FORMAT_STATUS_H
#define FORMAT_STATUS_H

enum trace_status {
    TRACE_OK,
    TRACE_NO_MORE, /* the file ends between two events; it may yet grow */
    TRACE_CUT,     /* the file ends inside an event; it may yet grow */
    TRACE_DAMAGED,
    TRACE_FOREIGN, /* it does not start with a header */
    TRACE_TOO_NEW,
    TRACE_PAST_LIMIT,
    TRACE_UNREADABLE,
};

#endif
