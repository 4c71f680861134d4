#include "viewer/vms/hotspot/causes.h"

#include "viewer/import/causes.h"
#include "viewer/import/gathered.h"

struct java_tiers java_define_tiers(struct output *output) {
    struct java_tiers tiers;
    tiers.interpreter = output_tier(output, "interpreter", TRACE_TIER_INTERPRETED);
    tiers.native = output_tier(output, "native", TRACE_TIER_NATIVE);
    tiers.compiled = output_tier(output, "C1 or C2", TRACE_TIER_COMPILED);
    tiers.c1_profiling = output_tier(output, "C1 with profiling", TRACE_TIER_COMPILED);
    tiers.c1 = output_tier(output, "C1", TRACE_TIER_COMPILED);
    tiers.c2 = output_tier(output, "C2", TRACE_TIER_COMPILED);
    return tiers;
}

uint32_t java_tier_of_level(struct java_tiers tiers, uint64_t level) {
    return level == 1 ? tiers.c1 : level == 2 || level == 3 ? tiers.c1_profiling : tiers.c2;
}

bool java_action_invalidates(const char *action) {
    return strcmp(action, "none") != 0 && strcmp(action, "maybe_recompile") != 0;
}

/* Each row is for the reasons that start with one of its words. */
static const struct {
    const char *starts[5];
    const char *explanation;
    const char *advice;
} traps[] = {
    {{"unstable_if", "unreached", "unstable_fused_if"},
     "C2 left out a branch that had never been taken, and then it was.",
     "Move rare cases into a method of their own, or run them during warm-up."},
    {{"null_check", "range_check", "div0_check", "array_check"},
     "Compiled code threw an exception that C2 had taken to be impossible.",
     "Test for this case, and do not use the exception for control flow."},
    {{"class_check", "bimorphic", "speculate_class_check"},
     "An object came of a class that C2 had not seen here.",
     "Give each class its own copy of this call, or use them all during warm-up."},
    {{"unloaded", "uninitialized", "initialized"},
     "The code reached a class that was not loaded or initialised when it was compiled.",
     "Move the work out of static initialisers, and load the class before the hot code runs."},
};

void explain_trap(struct output *output, const char *reason) {
    for (size_t row = 0; row < G_N_ELEMENTS(traps); row++)
        for (const char *const *start = traps[row].starts; *start; start++)
            if (g_str_has_prefix(reason, *start))
                output_cause(output, &(struct known_cause){
                                         reason, traps[row].explanation, traps[row].advice,
                                         .reach = TRACE_REACH_METHOD | TRACE_REACH_UNCOMPILED});
}

void blame_megamorphic_call(struct output *output, uint64_t time, uint32_t site, const char *detail,
                            uint64_t count) {
    static const struct known_cause megamorphic = {
        "megamorphic call",
        "With more than two classes of receiver, each call goes through a table and cannot be "
        "inlined.",
        "Let at most two classes reach this call: merge them into one with a field, or give each "
        "class its own loop.",
        .saving = 90};
    char group[16];
    g_snprintf(group, sizeof group, "%u", site);
    struct trace_cell miss = {TRACE_CELL_MISS,
                              TRACE_SAMPLED,
                              .name = trace_text_of(detail),
                              .owner = site,
                              .context = output_cause(output, &megamorphic),
                              .group = trace_text_of(group)};
    output_add(output, time, &miss, count);
}
