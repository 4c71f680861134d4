#include "recorder/src/run/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "recorder/src/base/descriptors.h"

enum { DEFAULT_SAMPLE_HZ = 1000, HIGHEST_SAMPLE_HZ = 10000 };

struct settings settings;

static const char *variable(const char *name) {
    const char *text = secure_getenv(name);
    return text && *text ? text : NULL;
}

const char *settings_trace(void) {
    return variable("JITSTAT_TRACE");
}

static long read_number(const char *name, long least, long most, long usual) {
    const char *text = variable(name);
    if (!text)
        return usual;
    char *end = NULL;
    long number = strtol(text, &end, 10);
    if (*end == '\0' && number >= least && number <= most)
        return number;
    char problem[96];
    snprintf(problem, sizeof problem, ": not a number from %ld to %ld; using %ld", least, most,
             usual);
    WARN(name, problem);
    return usual;
}

static bool read_level(void) {
    const char *text = variable("JITSTAT_LEVEL");
    if (text && (strcasecmp(text, "basic") == 0 || strcmp(text, "1") == 0))
        return false;
    if (text && strcasecmp(text, "detailed") != 0 && strcmp(text, "2") != 0)
        WARN("JITSTAT_LEVEL: neither basic nor detailed; using detailed");
    return true;
}

void settings_read(void) {
    settings.wants_detail = read_level();
    settings.flush_ms = read_number("JITSTAT_FLUSH_MS", 0, LONGEST_FLUSH_MS, DEFAULT_FLUSH_MS);
    settings.is_flush_ms_given = variable("JITSTAT_FLUSH_MS") != NULL;
    settings.sample_hz = read_number("JITSTAT_SAMPLE_HZ", 1, HIGHEST_SAMPLE_HZ, DEFAULT_SAMPLE_HZ);
}
