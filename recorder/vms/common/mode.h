/* What the environment asks an adapter to record. jitview sets these variables. */
#ifndef ADAPTER_MODE_H
#define ADAPTER_MODE_H

#include <stdbool.h>

struct mode {
    bool is_profile;      /* JITSTAT_MODE=profile: take samples, where `record` counts exactly */
    bool has_allocations; /* JITSTAT_ALLOCATIONS=1 */
};

/* Letter case and surrounding space do not matter. It warns of a value that it does not know. */
struct mode mode_from_environment(void);

/* The same for a variable of the adapter's own, which is 0 or 1. */
bool mode_switch(const char *variable, bool otherwise);

#endif
