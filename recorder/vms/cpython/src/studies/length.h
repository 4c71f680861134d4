/* The lengths that one watched run had, apart from the objects that they were read from. */
#ifndef CPYTHON_STUDIES_LENGTH_H
#define CPYTHON_STUDIES_LENGTH_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { MOST_LENGTHS = 24, LONGEST_PATH = 72 };

/* One length at one moment. */
struct length {
    uint64_t key; /* of the way that leads to it */
    ssize_t length;
    uint64_t head, tail; /* digests of its first and last items */
    const void *address; /* good only until Python runs again */
    uint8_t depth;       /* the steps from its root */
    bool is_named;
    bool is_input;
    bool is_sequence; /* a list or a tuple */
    bool is_position; /* no length, but an int that could be an index into a long neighbour */
    bool is_result;   /* how far the run got from the start, by what it returned or was told */
    bool is_found;    /* the position, in the list at `path`, of the item that the run returned */
    char path[LONGEST_PATH]; /* such as self.rows[-1].cells: it holds no text of the program's data
                              */
    char class[32];
};

struct lengths {
    struct length all[MOST_LENGTHS];
    size_t count;
};

#endif
