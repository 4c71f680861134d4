#include "recorder/vms/common/mode.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static bool is_on(const char *variable, const char *off, const char *on, bool otherwise) {
    char word[16] = "", more = '\0';
    const char *value = getenv(variable);
    if (!value || sscanf(value, " %15s %c", word, &more) < 1)
        return otherwise;
    if (!more && (strcasecmp(word, on) == 0 || strcasecmp(word, off) == 0))
        return strcasecmp(word, on) == 0;
    fprintf(stderr, "jitstat: %s: neither %s nor %s; using %s\n", variable, off, on,
            otherwise ? on : off);
    return otherwise;
}

bool mode_switch(const char *variable, bool otherwise) {
    return is_on(variable, "0", "1", otherwise);
}

struct mode mode_from_environment(void) {
    return (struct mode){is_on("JITSTAT_MODE", "record", "profile", false),
                         mode_switch("JITSTAT_ALLOCATIONS", false)};
}
