/* What one probe has seen at one site, and the cause that follows from it. */
#ifndef CPYTHON_EVIDENCE_H
#define CPYTHON_EVIDENCE_H

#include "inspect.h"

enum { MOST_CLUES = 4, MOST_KINDS = 12 };

/* Start with a zeroed one, and set the first two. */
struct probe {
    uint32_t runs_wanted;
    bool was_never_fast; /* the site has had no fast hit */
    uint32_t runs;
    uint32_t clue_count;
    uint32_t kind_count;
    bool has_more_kinds;
    struct {
        struct clue first;
        uint32_t runs;
        uint64_t nanoseconds;
    } clues[MOST_CLUES];
    struct kind kinds[MOST_KINDS];
    struct class_note notes[MOST_CLASS_NOTES];
};

void evidence_add(struct probe *probe, const struct occasion *occasion);

struct clue evidence_weigh(const struct probe *probe);

#endif
