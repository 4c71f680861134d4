#include "recorder/src/run/chores.h"

#include <pthread.h>
#include <stdatomic.h>

#include "recorder/src/base/budget.h"
#include "recorder/src/base/schedule.h"
#include "recorder/src/base/state.h"

/* Resting 50 times as long as a chore took keeps it under 2% of a core. */
enum { MOST_CHORES = 8, REST_FACTOR = 50 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int count;
static struct chore {
    jitstat_chore *function; /* NULL for a free entry */
    void *context;
    struct schedule schedule;
} chores[MOST_CHORES];

void chores_hold(void) {
    pthread_mutex_lock(&mutex);
}

void chores_release(void) {
    pthread_mutex_unlock(&mutex);
}

static struct chore *find(jitstat_chore *function) {
    for (struct chore *chore = chores; chore < chores + MOST_CHORES; chore++)
        if (chore->function == function)
            return chore;
    return NULL;
}

bool chores_add(jitstat_chore *function, void *context) {
    chores_hold();
    struct chore *chore = find(function) ? find(function) : find(NULL);
    if (chore) {
        count += !chore->function;
        *chore = (struct chore){function, context};
    }
    chores_release();
    return chore != NULL;
}

static void end(struct chore *chore) {
    chore->function = NULL;
    count--;
}

void chores_remove(jitstat_chore *function) {
    chores_hold();
    if (find(function))
        end(find(function));
    chores_release();
}

bool chores_exist(void) {
    return count > 0;
}

uint64_t chores_run(void) {
    uint64_t rest = UINT64_MAX;
    if (count == 0)
        return rest;
    chores_hold();
    for (struct chore *chore = chores; chore < chores + MOST_CHORES; chore++) {
        if (chore->function && state_is_recording() && schedule_time_left(&chore->schedule) == 0) {
            budget_lap(WORK_FLUSHES);
            uint64_t pause = chore->function(chore->context);
            schedule_after(&chore->schedule, pause, REST_FACTOR * budget_lap(WORK_PROBES));
            if (pause == 0)
                end(chore);
        }
        if (chore->function)
            rest = lesser(rest, schedule_time_left(&chore->schedule));
    }
    chores_release();
    return rest;
}
