/* Something that a VM's folder does from outside, again and again while its processes run. */
#ifndef VIEWER_RECORD_LOOKOUT_H
#define VIEWER_RECORD_LOOKOUT_H

/* All zero where there is nothing to do. */
struct lookout {
    void (*look)(void *state); /* at intervals of 20 ms or more */
    void (*end)(void *state);
    void *state;
};

static inline void lookout_look(const struct lookout *lookout) {
    if (lookout->state)
        lookout->look(lookout->state);
}

static inline void lookout_end(struct lookout *lookout) {
    if (lookout->state)
        lookout->end(lookout->state);
    *lookout = (struct lookout){0};
}

#endif
