/* A hit from Rust, beside one from C. Its argument is the crate's example `hits`, built with the
 * feature `shared`, so that both count in one recording. */
#include <dlfcn.h>

#include "tests/bench/recorder_measure.h"

enum { ROUNDS = 30000 };

static void (*rust_hits)(const jitstat_site *sites);

static void hits_from_rust(void) {
    rust_hits(picked_sites);
}

int main(int argc, char **argv) {
    start_recording();
    pick_sites();
    void *crate = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    CHECK(crate && (rust_hits = (void (*)(const jitstat_site *))dlsym(crate, "rust_hits")));
    struct comparison found = compare(hits_from_rust, fast_hits, ROUNDS, PICKS);
    report("hit from Rust, beside one from C", found.measured, found.baseline, "ns", 1.2);
    CHECK(read_recording().counts == UINT64_C(2) * ROUNDS * PICKS);
    return 0;
}
