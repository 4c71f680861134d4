/* Compiles the header's inline calls once more, as exported functions of the same names.
 *
 * Their callers pass no size, so a twin reads a struct only as far as its last field when the twin
 * was released. A new field must start past that size, and never in the padding at the end, which
 * old callers leave unset. */
#define FIRST_SIZE_THROUGH(type, last)                                                             \
    ((offsetof(type, last) + sizeof(((type *)0)->last) + _Alignof(type) - 1) / _Alignof(type) *    \
     _Alignof(type))
#define FIRST_SIZE_jitstat_call FIRST_SIZE_THROUGH(jitstat_call, resumed)
#define FIRST_SIZE_jitstat_inlining FIRST_SIZE_THROUGH(jitstat_inlining, locals)
#define FIRST_SIZE_jitstat_method_info FIRST_SIZE_THROUGH(jitstat_method_info, is_library)
#define FIRST_SIZE_jitstat_site_info FIRST_SIZE_THROUGH(jitstat_site_info, operand)
#define FIRST_SIZE_jitstat_cause_info FIRST_SIZE_THROUGH(jitstat_cause_info, reach)
#define FIRST_SIZE_jitstat_miss_info FIRST_SIZE_THROUGH(jitstat_miss_info, ns_per_hit)
#define FIRST_SIZE_jitstat_sampling_info FIRST_SIZE_THROUGH(jitstat_sampling_info, context)
#define FIRST_SIZE_jitstat_sample_info FIRST_SIZE_THROUGH(jitstat_sample_info, phase_count)

#define JITSTAT_SIZE_(type) FIRST_SIZE_##type
#define JITSTAT_INLINE __attribute__((visibility("default")))
#include "jitstat.h"
