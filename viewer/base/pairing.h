/* Matches the methods of one name in two traces, for merges and diffs alike. */
#ifndef VIEWER_BASE_PAIRING_H
#define VIEWER_BASE_PAIRING_H

#include <glib.h>
#include <stdint.h>

struct namesake {
    uint64_t line;
    void *item;
    struct namesake *partner; /* the result, or NULL */
};

/* Sorts two arrays of struct namesake by line, and pairs them off in that order, since lines move
 * between versions. Where one is longer, those on the same line pair first. */
void pair_namesakes(GArray *left, GArray *right);

/* For processes of one run, in which no line has moved. */
void pair_namesakes_by_line(GArray *left, GArray *right);

#endif
