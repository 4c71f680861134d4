/* The environment's variables. A bad value warns, and the default is used. */
#ifndef RECORDER_SETTINGS_H
#define RECORDER_SETTINGS_H

#include <stdbool.h>

enum { DEFAULT_FLUSH_MS = 100, LONGEST_FLUSH_MS = 24 * 3600 * 1000 };

struct settings {
    long flush_ms;
    bool is_flush_ms_given;
    long sample_hz;
    bool wants_detail;
};

/* Valid after settings_read. */
extern struct settings settings;
void settings_read(void);

/* JITSTAT_TRACE, or NULL. It needs no lock. */
const char *settings_trace(void);

#endif
