/* Makes as many calls with known types as its argument says, for callgrind to count. Each defines
 * its tuple of two types, enters from a site of the running frame, and leaves. */
#include <stdlib.h>

#include "tests/bench/recorder_measure.h"

enum { METHODS = 16 };

int main(int argc, char **argv) {
    CHECK(argc == 2);
    long calls = strtol(argv[1], NULL, 10);
    start_recording();
    jitstat_type types[] = {jitstat_define_type("Int", 0, (jitstat_type){0}),
                            jitstat_define_type("Str", 0, (jitstat_type){0})};
    jitstat_method caller = jitstat_define_method("bench.vm", 0, "main", 1);
    jitstat_call known[METHODS];
    for (uint32_t i = 0; i < METHODS; i++)
        known[i] = (jitstat_call){.method = jitstat_define_method("bench.vm", i, "callee", 1),
                                  .from = jitstat_define_site(caller, i, "CALL", 1)};
    jitstat_enter(&(jitstat_call){.method = caller});
    for (long i = 0; i < calls; i++) {
        jitstat_call *call = &known[i % METHODS];
        call->arguments = jitstat_define_tuple(types, 2);
        jitstat_leave(jitstat_enter(call));
    }
    /* Each counts itself, its callee and its arguments. The rest is main's call, and the depths. */
    CHECK(read_recording().counts >= 3 * (uint64_t)calls);
    return 0;
}
