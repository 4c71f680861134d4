/* A place is a method and a site, described in full. A signal handler cannot define them, so it
 * packs places into a sample, and the flush defines them. */
#ifndef RECORDER_PLACES_H
#define RECORDER_PLACES_H

#include "jitstat.h"

/* In a sample's stack, a site with this bit is the offset of a place. */
#define PLACE_BIT UINT32_C(0x80000000)

enum { PLACES_BYTES = 256 * 1024 };

struct places {
    size_t size;
    bool is_full; /* a place did not fit, so no later one is taken */
    _Alignas(uint64_t) char bytes[PLACES_BYTES];
};

/* Safe in a signal handler, and needs no lock. 0 if there is no room. */
uint32_t places_pack(struct places *places, const jitstat_method_info *method,
                     const jitstat_site_info *site);

/* Defines the place that `site` stands for among `bytes`, and gives its site's id or 0. */
uint32_t places_define(const char *bytes, size_t size, uint32_t site);

#endif
