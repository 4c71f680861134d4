/* Threads that queue: for a lock of the program's, or for the one that the VM needs to run any. */
#include <math.h>

#include "viewer/findings/awaited.h"
#include "viewer/findings/claims.h"

enum { LEAST_LOCK_PERCENT = 10, LEAST_VM_LOCK_PERCENT = 20, MOST_THREADS_NAMED = 3 };

/* As "Threads named worker-1, worker-2, worker-3 and 5 more". */
static char *name_threads(struct sample_groups *threads) {
    GString *names = g_string_new("Threads");
    guint named = 0;
    FOR_EACH_GROUP (thread, threads)
        if (thread->tag && named < MOST_THREADS_NAMED)
            g_string_append_printf(names, "%s%s", named++ > 0 ? ", " : " named ",
                                   (const char *)thread->tag);
    if (named > 0 && threads->all->len > named)
        g_string_append_printf(names, " and %u more", threads->all->len - named);
    return g_string_free(names, FALSE);
}

static void add_threads(struct sample_groups *threads, const struct sample_group *group) {
    for (guint i = 0; i < group->samples->len; i++)
        groups_add(threads, NULL, sample_thread(group->samples->pdata[i]),
                   group->samples->pdata[i]);
}

void find_contended_locks(struct finder *finder) {
    g_auto(callee_index) joins = callee_index_of(finder->model, awaits_other_work);
    g_auto(sample_groups) groups = groups_new();
    FOR_EACH_SAMPLE (wait, finder->model, BUSY_LENS)
        if (sample_tier_kind(wait) == TRACE_TIER_LOCK && line_to_blame(wait) &&
            !is_for_other_work(wait, &joins))
            groups_add(&groups, line_to_blame(wait), NULL, wait);
    FOR_EACH_GROUP (group, &groups) {
        if (group->weight < LEAST_WAIT_NANOSECONDS)
            break;
        struct finding *finding = general_finding_new(
            finder, TRACE_CAUSE_WAIT, "contended lock",
            "Do the slow part outside the lock, or give separate data separate locks.");
        g_auto(sample_groups) threads = groups_new();
        add_threads(&threads, group);
        g_autofree char *names = name_threads(&threads);
        const char *detail = group_detail(group);
        prepend_sentence(finding->evidence, "%s waited %s in all for a lock here%s%s.", names,
                         words_for_time(count_of_real(group->weight)).text, detail ? ": " : "",
                         detail ? detail : "");
        finding->least_percent = LEAST_LOCK_PERCENT;
        claim_group(finder, finding, group, 1);
    }
}

/* With no lock the run would still take as long as its busiest thread, so only the CPU time of the
 * others can be saved. And a thread that queued can do no more than its own work meanwhile. A name
 * with more time than the run's length stands for several threads. */
static double cpu_that_could_overlap(const struct model *model) {
    struct window extent = model_extent(model);
    g_auto(sample_groups) names = groups_new();
    FOR_EACH_SAMPLE (sample, model, (struct lens){MEASURE_WALL})
        groups_add(&names, NULL, sample_thread(sample), sample);
    double all = 0;
    double busiest = 0;
    double held_up = 0;
    FOR_EACH_GROUP (name, &names) {
        double threads = fmax(round(name->weight / (double)MAX(extent.to - extent.from, 1)), 1);
        double cpu = 0;
        double queued = 0;
        for (guint i = 0; i < name->samples->len; i++) {
            const struct cell *sample = name->samples->pdata[i];
            cpu += sample_is_wait(sample) ? 0 : (double)sample->tally.value;
            queued += sample_tier_kind(sample) == TRACE_TIER_GIL ? (double)sample->tally.value : 0;
        }
        all += cpu;
        held_up += fmin(cpu, queued);
        busiest = fmax(busiest, cpu / threads);
    }
    return fmin(all - busiest, held_up);
}

void find_vm_lock_queue(struct finder *finder) {
    g_auto(sample_groups) groups = groups_new();
    FOR_EACH_SAMPLE (wait, finder->model, BUSY_LENS)
        if (sample_tier_kind(wait) == TRACE_TIER_GIL)
            groups_add(&groups, line_to_blame(wait), NULL, wait);
    double most =
        groups.weight < LEAST_WAIT_NANOSECONDS ? 0 : cpu_that_could_overlap(finder->model);
    if (most == 0)
        return;
    struct finding *finding = general_finding_new(finder, TRACE_CAUSE_WAIT, "queue for the VM lock",
                                                  "Run this work in separate processes, since only "
                                                  "one thread of a process can run at a time.");
    g_auto(sample_groups) threads = groups_new();
    FOR_EACH_GROUP (group, &groups) {
        add_threads(&threads, group);
        claim_group(finder, finding, group, 1);
    }
    g_autofree char *names = name_threads(&threads);
    prepend_sentence(finding->evidence,
                     "%s had work to do, but waited %s in all for the VM's lock.", names,
                     words_for_time(count_of_real(groups.weight)).text);
    finding->where = "the VM's lock";
    finding->most_weight = most;
    finding->least_percent = LEAST_VM_LOCK_PERCENT;
}
