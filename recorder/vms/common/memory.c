#include "recorder/vms/common/memory.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static void *checked(void *memory) {
    static bool warned;
    if (!memory && !warned) {
        warned = true;
        fputs("jitstat: out of memory; some of the VM's counts are left out\n", stderr);
    }
    return memory;
}

void *allocate(size_t size) {
    return checked(calloc(1, size ? size : 1));
}

void *make_room(void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity)
        return items;
    size_t larger = *capacity ? 2 * *capacity : 4;
    void *grown = checked(realloc(items, larger * item_size));
    if (grown)
        *capacity = larger;
    return grown;
}
