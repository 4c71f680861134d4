/* Reads a struct of jitstat.h from a caller that may have been built when it was smaller. */
#ifndef RECORDER_SIZED_H
#define RECORDER_SIZED_H

#include <stddef.h>
#include <string.h>

static inline void *read_sized(void *whole, size_t whole_size, const void *given, size_t size) {
    if (given)
        memcpy(whole, given, size < whole_size ? size : whole_size);
    return whole;
}

/* A pointer to a whole copy, which lasts until the end of the block. NULL reads as all zero. */
#define SIZED(type, given, size) ((type *)read_sized(&(type){0}, sizeof(type), given, size))

#endif
