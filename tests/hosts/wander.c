/* Calls the recorder at random, from a seed: code is loaded, run from other code and retired, among
 * flushes and restarts. It prints the name of each trace and how many runs belong in it. With a
 * third argument it also runs code that has been retired, and the figures then mean nothing. */
#include "tests/hosts/host.h"

enum { PLACES = 400, STEPS = 45000 };

static struct code {
    bool is_live;
    jitstat_method method;
    jitstat_site site;
    jitstat_site line;
    jitstat_exit exit;
    jitstat_miss miss;
    uint64_t *address;
} codes[PLACES];

static bool runs_dead_code;
static jitstat_tier tier;
static jitstat_type types[3];

static uint32_t below(uint32_t bound) {
    return (uint32_t)(random() % bound);
}

/* Low places are picked far more often, so some code lives long and some does not. */
static struct code *pick(void) {
    return &codes[below(1 + below(1 + below(PLACES)))];
}

static void load(struct code *code, uint32_t id) {
    char unit[32];
    snprintf(unit, sizeof unit, "<eval %u>", id % 5000);
    jitstat_set_source(unit, unit, strlen(unit));
    code->method = jitstat_define_method(unit, id, "f", 1);
    code->site = jitstat_define_site(code->method, below(4), below(2) ? "ADD" : "CALL", 1);
    code->line = jitstat_define_line(code->method, 2);
    code->exit = jitstat_define_exit(code->site, "guard");
    code->miss = jitstat_define_miss(code->site, jitstat_define_cause("cause", "Advice.", 1), unit);
    code->address = jitstat_fast_address(code->site);
    code->is_live = true;
}

static size_t walk(jitstat_site *callers, size_t capacity, void *caller) {
    callers[0] = ((struct code *)caller)->line;
    return capacity > 0;
}

static void run(struct code *code, struct code *caller) {
    jitstat_frame outer = jitstat_enter(&(jitstat_call){.method = caller->method, .resumed = true});
    jitstat_frame frame =
        jitstat_enter(&(jitstat_call){.method = code->method,
                                      .arguments = jitstat_define_tuple(types, below(4)),
                                      .from = caller->site});
    jitstat_count_osr(frame);
    ++*code->address;
    jitstat_slow_because(code->miss);
    jitstat_saw_type(code->site, types[below(3)]);
    jitstat_count_exit_with_stack(code->exit, walk, caller);
    jitstat_add_sample((jitstat_site[]){code->site, caller->line}, 2, tier, 1);
    jitstat_invalidated(code->method, caller->line, "changed");
    jitstat_count_inlining(&(jitstat_inlining){caller->site, code->method, true, "hot", 1, 2, 3});
    jitstat_leave(outer);
}

static long runs;

static void end_trace(int number) {
    jitstat_stop();
    printf("%d.mp %ld\n", number, runs);
    runs = 0;
}

int main(int argc, char **argv) {
    CHECK(argc >= 2);
    srandom((unsigned)strtoul(argv[1], NULL, 10));
    runs_dead_code = argc > 2;
    jitstat_stand_by();
    tier = jitstat_define_tier("vm", JITSTAT_TIER_COMPILED);
    for (int i = 0; i < 3; i++)
        types[i] = jitstat_define_type((char[]){(char)('A' + i), 0}, 0, (jitstat_type){0});
    int traces = 0;
    for (uint32_t step = 0; step < STEPS; step++) {
        struct code *code = pick();
        struct code *caller = pick();
        if (!jitstat_enabled() && below(500) == 0) {
            char name[32];
            snprintf(name, sizeof name, "%d.mp", traces++);
            CHECK(jitstat_start(name) == 0);
        }
        if (code->is_live && below(2) == 0) {
            jitstat_retire(code->method);
            code->is_live = false;
        } else if (!code->is_live && !(runs_dead_code && code->address && below(3) == 0)) {
            load(code, step);
        }
        if (code->address && (runs_dead_code || (code->is_live && caller->is_live))) {
            run(code, caller);
            runs += jitstat_enabled();
        }
        if (below(5000) == 0)
            jitstat_mark("mark");
        if (jitstat_enabled() && below(20000) == 0)
            end_trace(traces - 1);
    }
    if (jitstat_enabled())
        end_trace(traces - 1);
    return 0;
}
