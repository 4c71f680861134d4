/* What the loader, jitstat.so, shares with the adapter that it opens. */
#ifndef RUBY_HOOKS_H
#define RUBY_HOOKS_H

#include <stdbool.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

struct iseq;

/* Ruby calls some of its own functions through the dynamic linker. A preloaded loader takes their
 * place, and passes the news on to each of these handlers that is set. */
struct hooks {
    bool is_preloaded;
    bool has_seen_ractor;   /* set before a second Ractor first runs */
    bool wants_jit;         /* statistics were asked for and the program chose no JIT */
    bool traces_zjit_exits; /* compiled code will call zjit_exit */
    bool traces_yjit_sends; /* compiled code will call yjit_fallback */

    /* `stub` is the place in compiled code that called, and `pc` is its bytecode. */
    void (*zjit_exit)(const void *stub, const uintptr_t *pc);
    void (*yjit_exit)(const uintptr_t *pc);
    void (*yjit_fallback)(const void *stub, const uintptr_t *pc);

    /* YJIT has just been told of a change to something that compiled code may rely on. */
    void (*yjit_assumption_broken)(void);

    /* The JIT has compiled a method that the interpreter calls. */
    void (*compiled)(const struct iseq *iseq);

    /* The JIT was asked to compile a method that the interpreter calls, and produced nothing. */
    void (*yjit_refused)(const struct iseq *iseq);
    void (*zjit_refused)(const struct iseq *iseq);

    /* Ruby 3.3 does not say which bytecode dies. */
    void (*iseq_dying)(const struct iseq *iseq);
};

/* Defines the Jitstat module, and starts to record if JITSTAT_TRACE asks for it. */
typedef void adapter_entry(struct hooks *hooks);
EXPORTED adapter_entry jitstat_ruby_start;

#endif
