/* A signal handler cannot define a method or a site. So it packs the full description of each into
 * its sample, and the flush defines them. */
#ifndef RECORDER_PACKED_SITES_H
#define RECORDER_PACKED_SITES_H

#include "jitstat.h"

/* In a sample's stack, a site with this bit is the offset of a packed one. */
#define PACKED_BIT UINT32_C(0x80000000)

enum { PACKED_BYTES = 256 * 1024 };

struct packed_sites {
    size_t size;
    bool is_full; /* a site did not fit, so no later one is taken */
    _Alignas(uint64_t) char bytes[PACKED_BYTES];
};

/* Safe in a signal handler, and needs no lock. 0 if there is no room. */
uint32_t packed_sites_add(struct packed_sites *packed, const jitstat_method_info *method,
                          const jitstat_site_info *site);

/* Defines the packed site that `site` stands for among `bytes`, and gives its id or 0. */
uint32_t packed_sites_define(const char *bytes, size_t size, uint32_t site);

#endif
