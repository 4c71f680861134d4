#include "recorder/src/store/memo.h"

#include <stdlib.h>

#include "recorder/src/base/mix.h"
#include "recorder/src/base/state.h"

enum { FIRST_CAPACITY = 64, MOST_CAPACITY = 256 * 1024 };

struct memo_slot {
    struct memo_key key;
    uint64_t answer;
};

static struct memo_slot *slot_for(const struct memo *memo, struct memo_key key) {
    uint64_t hash = mix(mix(0, (uint64_t)key.question << 32 | key.owner), key.detail);
    for (size_t at = hash;; at++) {
        struct memo_slot *slot = &memo->slots[at & (memo->capacity - 1)];
        if (slot->answer == 0 || (slot->key.detail == key.detail && slot->key.owner == key.owner &&
                                  slot->key.question == key.question))
            return slot;
    }
}

uint64_t memo_find(const struct memo *memo, struct memo_key key) {
    return memo->size > 0 ? slot_for(memo, key)->answer : 0;
}

void memo_empty(struct memo *memo) {
    if (memo->size > 0)
        memset(memo->slots, 0, memo->capacity * sizeof *memo->slots);
    memo->size = 0;
}

void memo_clear(struct memo *memo) {
    free(memo->slots);
    *memo = (struct memo){0};
}

static bool grow(struct memo *memo) {
    if (memo->capacity == MOST_CAPACITY)
        memo_clear(memo);
    struct memo larger = {.capacity = memo->capacity ? 2 * memo->capacity : FIRST_CAPACITY,
                          .size = memo->size};
    larger.slots = state_allocate(larger.capacity * sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < memo->capacity; i++)
        if (memo->slots[i].answer != 0)
            *slot_for(&larger, memo->slots[i].key) = memo->slots[i];
    free(memo->slots);
    *memo = larger;
    return true;
}

void memo_keep(struct memo *memo, struct memo_key key, uint64_t answer) {
    if (answer == 0 || (2 * memo->size >= memo->capacity && !grow(memo)))
        return;
    *slot_for(memo, key) = (struct memo_slot){key, answer};
    memo->size++;
}
