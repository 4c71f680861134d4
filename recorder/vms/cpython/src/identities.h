/* Which of the recorder's methods a code object is, and when that method is retired.
 *
 * Source that is compiled again is the same method, so an eval in a loop is one row. A method is
 * therefore retired only when its last code object has been dead for a while. */
#ifndef CPYTHON_IDENTITIES_H
#define CPYTHON_IDENTITIES_H

#include "internals.h"

#include "jitstat.h"

struct identity {
    jitstat_method handle;
    uint32_t users;   /* live code objects */
    uint32_t waiting; /* its places in the queue for retirement */
    uint64_t key;
};

/* Ids count up in the order that methods first run. A signal handler cannot know that order, so in
 * a profile they come from the code itself. */
void identities_start(bool is_profile);

/* Forgets who uses each method, and retires none, since their code is still alive. */
void identities_stop(void);

/* NULL if there is no memory. */
struct identity *identity_acquire(PyCodeObject *code);
void identity_release(struct identity *identity);

/* The id in a profile. It also notes that the code was sampled. Safe in a signal handler. */
uint64_t identity_id_for_sample(const PyCodeObject *code);

/* For code that is dying, which samples alone may have made a method. */
void identity_release_sampled(PyCodeObject *code);

#endif
