/* What the adapter keeps for each code object. */
#ifndef CPYTHON_METHODS_H
#define CPYTHON_METHODS_H

#include "internals.h"

#include "flow.h"
#include "identities.h"
#include "jitstat.h"
#include "recorder/vms/common/map.h"
#include "units.h"

/* What is known of why a site costs time. It is made at the first hit that calls for a cause. */
struct inquiry {
    jitstat_miss miss;      /* the latest probe's answer */
    bool miss_is_every_hit; /* rather than the slow ones */
    uint64_t hits;          /* slow or suspect ones, so far */
    uint64_t probe_at;      /* the next probe is due at this many */
    uint64_t slow_owed;     /* those that came while there was no answer */
    uint64_t others_owed;
    struct probe *probe; /* while one is under way */
    uint64_t miss_cost;
    uint8_t miss_cause;
};

/* A site's state is its live opcode and the counter after it, which moves on every miss. */
struct site {
    const _Py_CODEUNIT *live;
    uint32_t fast_state; /* `state` once a hit that leaves it alone needs no more work, else 0 */
    uint32_t state;      /* as of the latest hit */
    jitstat_site handle; /* defined at the first hit, so that a trace has only sites that ran */
    jitstat_counter typed_op;
    uint32_t instruction;
    uint32_t line;
    bool has_hits;   /* false where CPython has no fast form, and only a cause can be counted */
    bool is_suspect; /* it may be costly even when it is not slow */
    uint8_t early_slow_hits; /* every site has some, so they open no inquiry */
    struct inquiry *inquiry;
};

/* The last two cost their callers time that is not counted as slow. */
enum role { PLAIN_METHOD, IMPORTER, TAKES_STAR_ARGUMENTS, GIVES_TRUTH };

/* What the JIT has done at one instruction. */
struct instruction_history {
    bool was_compiled;
    uint64_t exits;
    char guard[64];
};

/* Who may want events from one code object alone. */
enum listener { FOR_PROBES, FOR_STUDIES, FOR_WAITS, LISTENERS };

/* It is freed with its code object, to which it holds no reference. */
struct method {
    struct map paths;
    const _Py_CODEUNIT *units;
    uint32_t era; /* the sites' states are stale unless this is methods_era */
    enum role role;
    enum owner owner;
    PyCodeObject *code;
    struct identity *identity; /* NULL until it is needed */
    struct flow flow;
    struct site *sites;
    uint32_t site_count;
    uint32_t sites_being_probed;
    long events[LISTENERS];
    struct map spots; /* in a profile: the heat of its parts */
    struct study *studies;
    struct map jit_history;
    size_t steps_kept;           /* the size of all its paths */
    struct map paused_arguments; /* with types: the tuple of each suspended generator frame */
};

enum probing { NO_PROBES, PROBE_EXACT_HITS, PROBE_SAMPLED_HITS };

extern enum probing methods_probing;

void methods_start(enum probing probing);
void methods_stop(void);

/* For code that is dying. */
void methods_forget(const PyCodeObject *code);

/* Sets the events that one listener wants. With `anew`, those that were given up come back. */
void method_listen(struct method *method, enum listener listener, long events, bool anew);

/* Gives NULL if there is no memory. */
struct method *method_of(PyCodeObject *code);

/* Every method, by the address of its code, and those that a probe should start or end in. */
extern struct map all_methods, methods_to_attend;

jitstat_method method_handle(struct method *method);

/* NULL if the instruction is not a site. */
struct site *method_site(const struct method *method, uint32_t instruction);

void method_forget_paths(struct method *method);

/* Sites have run uncounted, so each method must learn their states before it is counted again. */
extern uint32_t methods_era;
void methods_forget_states(void);
void method_learn_states(struct method *method);

/* The instruction at `unit` has called a method that has this role. */
void method_suspect_caller(struct method *method, uint32_t unit, enum role role);

static inline uint32_t site_live_state(const struct site *site) {
    uint32_t state;
    memcpy(&state, site->live, sizeof state);
    return state;
}

#endif
