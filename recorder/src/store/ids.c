#include "recorder/src/store/ids.h"

#include "recorder/src/store/threads.h"

enum { WAITING = 8192 };

/* Threads empty their caches at the start of each era, so none remembers an id from an earlier one.
 */
static uint32_t era;

struct waiting_id {
    uint32_t id;
    uint32_t era;
};

void ids_give_back(struct id_queue *queue, uint32_t id) {
    if (queue->end == queue->capacity && 2 * queue->first > queue->end) {
        queue->end -= queue->first;
        memmove(queue->items, queue->items + queue->first, queue->end * sizeof *queue->items);
        queue->first = 0;
    }
    if (STATE_GROW(queue->items, queue->capacity, queue->end + 1))
        queue->items[queue->end++] = (struct waiting_id){id, era};
}

uint32_t ids_reuse(struct id_queue *queue) {
    if (queue->end - queue->first <= WAITING)
        return 0;
    struct waiting_id next = queue->items[queue->first++];
    if (next.era == era) {
        era++;
        threads_mark_stale();
    }
    return next.id;
}
