/* What the adapter keeps for each code object, and how it tells a fast hit from a slow one. */
#ifndef CPYTHON_METHODS_H
#define CPYTHON_METHODS_H

#include "internals.h"

#include "flow.h"
#include "jitstat.h"
#include "recorder/vms/common/map.h"

/* A site's state is its live opcode and the counter after it, which moves on every miss. */
struct site {
    const _Py_CODEUNIT *live;
    uint32_t fast_state; /* `state` once a hit that leaves it alone needs no more work, else 0 */
    uint32_t state;      /* as of the latest hit */
    jitstat_site handle; /* defined at the first hit, so that a trace has only sites that ran */
    jitstat_counter typed_op;
    uint32_t instruction;
    uint32_t line;
};

/* It is freed with its code object, to which it holds no reference. */
struct method {
    struct map paths;
    const _Py_CODEUNIT *units;
    PyCodeObject *code;
    jitstat_method handle;
    bool is_import;
    struct flow flow;
    struct site *sites;
    uint32_t site_count;
    size_t steps_kept;           /* the size of all its paths */
    struct map paused_arguments; /* with types: the tuple of each suspended generator frame */
};

/* `import_code` is that of the function through which every import goes. */
bool methods_start(PyObject *import_code);

/* Gives NULL if there is no memory. */
struct method *method_of(PyCodeObject *code);

jitstat_method method_handle(struct method *method);

/* NULL if the instruction is not a site. */
struct site *method_site(const struct method *method, uint32_t instruction);

static inline uint32_t site_live_state(const struct site *site) {
    uint32_t state;
    memcpy(&state, site->live, sizeof state);
    return state;
}

void site_count_change(struct method *method, struct site *site);

/* Counts the one run that the site has had since it was last counted. */
static inline void site_count(struct method *method, struct site *site) {
    if (__builtin_expect(site_live_state(site) == site->fast_state, 1)) {
        jitstat_fast(site->handle);
        jitstat_add(site->typed_op, 1);
    } else {
        site_count_change(method, site);
    }
}

#endif
