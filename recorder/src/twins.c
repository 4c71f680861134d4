/* Compiles the header's inline calls once more, as exported functions of the same names. */
#define JITSTAT_INLINE __attribute__((visibility("default")))
#include "jitstat.h"
