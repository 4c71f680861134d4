#include "viewer/model/account.h"

#include "viewer/model/samples.h"

enum { MOST_STRAY_PERCENT = 10, BUSY_PERCENT = 75, STARVED_PERCENT = 40 };
enum { LEAST_STARVED_NANOSECONDS = 100 * 1000 * 1000 };

struct account account_of(const struct model *model) {
    struct window extent = model_extent(model);
    struct account account = {.elapsed = extent.to - extent.from,
                              .has_cpu = model->contents & HAS_CPU &&
                                         100 * model->flushes_of_stray_cpu <=
                                             MOST_STRAY_PERCENT * model->flushes_with_counts,
                              .cpu = model_sum(model, TRACE_CELL_CPU_TIME),
                              .sampled = model_sum(model, TRACE_CELL_TIME),
                              .recorder = model_sum(model, TRACE_CELL_RECORDER_TIME)};
    account.has_unsampled =
        account.has_cpu && !model->is_narrowed &&
        (model->contents & HAS_SAMPLED_TIME || !(model->contents & HAS_SAMPLES));
    account.unsampled = account.cpu - MIN(account.sampled, account.cpu);
    FOR_EACH_CELL (loss, model, TRACE_CELL_LOST_TIME)
        if (account.has_unsampled && strcmp(loss->key.name, TRACE_UNTRACED_NAME) == 0)
            account.untraced = loss->tally.value;
    FOR_EACH_CELL (wait, model, TRACE_CELL_WAITING) {
        uint64_t *part = wait->is_idle                               ? &account.idle
                         : sample_tier_kind(wait) == TRACE_TIER_CORE ? &account.for_a_core
                                                                     : &account.held_up;
        *part = saturating_add(*part, wait->tally.value);
    }
    return account;
}

uint64_t account_own_unsampled(const struct account *account) {
    uint64_t unsampled = account->has_unsampled ? account->unsampled : 0;
    return unsampled - MIN(account->recorder, unsampled);
}

uint64_t account_own_cpu(const struct account *account) {
    return account->sampled + account_own_unsampled(account);
}

/* A program that is held up for half of the run, while other processes work, waits for them. */
bool account_mostly_waits(const struct account *account) {
    uint64_t cpu = account_own_cpu(account);
    if (account->held_up >= account->elapsed / 2)
        cpu -= MIN(account->untraced, cpu);
    return account->held_up > cpu && 100 * ((double)cpu + (double)account->for_a_core) <
                                         BUSY_PERCENT * (double)account->elapsed;
}

bool account_lacks_cores(const struct account *account) {
    double core = (double)account->for_a_core;
    double rest = (double)account_own_cpu(account) + (double)account->held_up;
    return core >= LEAST_STARVED_NANOSECONDS && 100 * core >= STARVED_PERCENT * (core + rest);
}

bool account_is_thin(const struct account *account) {
    return account->has_unsampled && account->sampled < account->unsampled;
}
