/* What the loader, jitstat.so, shares with the adapter that it opens. */
#ifndef RUBY_LOADER_H
#define RUBY_LOADER_H

#include <stdbool.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

/* `stub` is the place in compiled code that took the exit, and `pc` is where Ruby goes on. */
typedef void exit_handler(const void *stub, const uintptr_t *pc);

struct exit_hook {
    bool is_preloaded;     /* compiled code calls the loader in place of Ruby's own function */
    bool has_seen_ractor;  /* set before a second Ractor first runs */
    exit_handler *handler; /* while it is NULL, exits go on to Ruby's own function */
};

/* Defines the Jitstat module, and starts to record if JITSTAT_TRACE asks for it. */
typedef void adapter_entry(struct exit_hook *hook);
EXPORTED adapter_entry jitstat_ruby_start;

#endif
