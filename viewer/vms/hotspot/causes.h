/* HotSpot's tiers, and what findings say of its troubles. */
#ifndef VIEWER_VMS_HOTSPOT_CAUSES_H
#define VIEWER_VMS_HOTSPOT_CAUSES_H

#include "viewer/import/output.h"

struct java_tiers {
    uint32_t interpreter;
    uint32_t native;
    uint32_t compiled; /* a sample does not say by which compiler */
    uint32_t c1_profiling;
    uint32_t c1;
    uint32_t c2;
};

struct java_tiers java_define_tiers(struct output *output);
uint32_t java_tier_of_level(struct java_tiers tiers, uint64_t level);

/* Whether a deoptimisation with this action throws the compiled code away. */
bool java_action_invalidates(const char *action);

/* Gives the reason of an uncommon trap its advice, if it is a known one. */
void explain_trap(struct output *output, const char *reason);

void blame_megamorphic_call(struct output *output, uint64_t time, uint32_t site, const char *detail,
                            uint64_t count);
void blame_exceptions(struct output *output, uint64_t time, uint32_t site, uint64_t count,
                      uint64_t nanoseconds_each);

void blame_arrays(struct output *output, uint64_t time, uint32_t site, const char *detail,
                  uint64_t samples, uint64_t nanoseconds_each);

/* Those that need no miss: costly callees, and HotSpot's wording for the viewer's own rules. */
void java_define_standing_causes(struct output *output);

#endif
