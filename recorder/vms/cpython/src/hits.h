/* Counts one run of a site: as fast or slow, and towards its cause. */
#ifndef CPYTHON_HITS_H
#define CPYTHON_HITS_H

#include "methods.h"

void site_count_change(struct method *method, struct site *site);

/* Counts the one run that the site has had since it was last counted. */
static inline void site_count(struct method *method, struct site *site) {
    if (__builtin_expect(site_live_state(site) == site->fast_state, 1)) {
        jitstat_fast(site->handle);
        jitstat_add(site->typed_op, 1);
    } else {
        site_count_change(method, site);
    }
}

#endif
