/* A thread's private cache of answers that took the lock to find. Bounded: when full it empties. */
#ifndef RECORDER_MEMO_H
#define RECORDER_MEMO_H

#include <stddef.h>
#include <stdint.h>

enum memo_question {
    MEMO_BUCKET = 1,
    MEMO_STACK,
    MEMO_EXIT,
    MEMO_CALL,
    MEMO_METHOD,
    MEMO_TUPLE,
    MEMO_OSR,
    MEMO_DEPTH,
    MEMO_SEEN /* + the cell kind */
};

struct memo_key {
    uint32_t question;
    uint32_t owner;
    uint64_t detail;
};

struct memo {
    struct memo_slot *slots;
    size_t capacity;
    size_t size;
};

/* An answer is never 0, which stands for none. */
uint64_t memo_find(const struct memo *memo, struct memo_key key);

/* Needs the lock, as it may allocate. */
void memo_keep(struct memo *memo, struct memo_key key, uint64_t answer);

/* The first keeps the memory, and the second frees it. */
void memo_empty(struct memo *memo);
void memo_clear(struct memo *memo);

#endif
