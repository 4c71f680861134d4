/* Ids that retired code has given back. Each waits its turn behind thousands of others, so that a
 * handle which is used a little too late still stands for nothing. */
#ifndef RECORDER_IDS_H
#define RECORDER_IDS_H

#include <stddef.h>
#include <stdint.h>

/* Zero it to start. */
struct id_queue {
    struct waiting_id *items;
    size_t capacity;
    size_t first;
    size_t end;
};

void ids_give_back(struct id_queue *queue, uint32_t id);

/* 0 if none has waited long enough. */
uint32_t ids_reuse(struct id_queue *queue);

#endif
