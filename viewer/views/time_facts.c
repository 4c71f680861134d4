#include "viewer/views/time_facts.h"

#include "viewer/model/account.h"
#include "viewer/model/sample_groups.h"
#include "viewer/table/value.h"

enum { MOST_DESCRIBED = 3, NOTABLE_PERCENT = 10, BUSY_PERCENT = 50 };

/* A shorter run is mostly its start-up, so nothing is said of the time that it was off a CPU. */
enum { SHORT_RUN_NANOSECONDS = 250 * 1000 * 1000 };

uint64_t slow_path_weight(const struct model *model) {
    double weight = 0;
    FOR_EACH_SAMPLE (sample, model, CPU_LENS) {
        const struct site *site = sample->key.site;
        bool is_elsewhere = sample->key.flags & CELL_INHERITED ||
                            (model->has_account && sample_tier_kind(sample) == TRACE_TIER_NATIVE);
        if (site && site_slow(site) > 0 && !is_elsewhere)
            weight +=
                (double)sample->tally.value * ((double)site_slow(site) / (double)site_hits(site));
    }
    return count_of_real(weight);
}

static void describe_hottest(GString *out, const struct model *model) {
    g_auto(sample_groups) methods = groups_new();
    FOR_EACH_SAMPLE (sample, model, CPU_LENS)
        if (sample->key.site && sample->key.site->method)
            groups_add(&methods, NULL, sample->key.site->method, sample);
    guint count = MIN(methods.all->len, MOST_DESCRIBED);
    for (guint i = 0; i < count; i++) {
        const struct sample_group *method = groups_at(&methods, i);
        struct words share;
        g_string_append_printf(
            out, "%s%s (%s)",
            i == 0          ? " The time is in "
            : i + 1 < count ? ", "
                            : " and ",
            model_label(model, ((const struct method *)method->tag)->name),
            value_words(value_share(count_of_real(method->weight), whole_weight(model)), 0,
                        &share));
    }
    g_string_append(out, count > 0 ? "." : "");
}

void describe_where_time_is(GString *out, const struct model *model) {
    static const char *const names[TRACE_TIER_KINDS] = {[TRACE_TIER_NATIVE] = "Native code",
                                                        [TRACE_TIER_GC] = "GC",
                                                        [TRACE_TIER_COMPILER] = "The compiler"};
    describe_hottest(out, model);
    for (int kind = 0; kind < TRACE_TIER_KINDS; kind++) {
        struct value part = value_share(kind_weight(model, kind), whole_weight(model));
        struct words share;
        if (names[kind] && value_number(part) >= NOTABLE_PERCENT)
            g_string_append_printf(out, " %s takes %s.", names[kind], value_words(part, 0, &share));
    }
}

static const struct cell *largest_loss(const struct model *model) {
    const struct cell *largest = NULL;
    FOR_EACH_CELL (cell, model, TRACE_CELL_LOST_TIME)
        if (*cell->key.name && (!largest || cell->tally.value > largest->tally.value))
            largest = cell;
    return largest;
}

const char *describe_coverage(struct arena *arena, const struct model *model) {
    struct account account = account_of(model);
    if (!account_is_thin(&account) || !(model->contents & (HAS_SAMPLES | HAS_WAITS)))
        return NULL;
    GString *text = g_string_new(NULL);
    struct words share;
    g_string_printf(text,
                    "Samples cover only %s of the CPU time (%s of %s), so the methods that they "
                    "name may not be where most of it went.",
                    value_words(value_share(account.sampled, account.cpu), 0, &share),
                    words_for_time(account.sampled).text, words_for_time(account.cpu).text);
    const struct cell *loss = largest_loss(model);
    if (account.recorder >= account.unsampled / 2)
        g_string_append_printf(text, " Recording took %s.", words_for_time(account.recorder).text);
    else if (loss && loss->tally.value >= account.unsampled / 2)
        g_string_append_printf(text, " Most of the rest is \"%s\".", loss->key.name);
    return arena_take(arena, text);
}

static const char *heaviest_wait(const struct model *model) {
    static const char *const purposes[TRACE_TIER_KINDS] = {
        [TRACE_TIER_SLEEP] = "sleeping",
        [TRACE_TIER_IO] = "input and output",
        [TRACE_TIER_LOCK] = "locks and other threads",
        [TRACE_TIER_GIL] = "the VM's own lock",
        [TRACE_TIER_AWAIT] = "awaits",
        [TRACE_TIER_CHILD] = "child processes",
        [TRACE_TIER_CORE] = "waiting for a core",
        [TRACE_TIER_OTHER_WAIT] = "waits of no known kind"};
    double times[TRACE_TIER_KINDS] = {0};
    enum trace_tier_kind heaviest = TRACE_TIER_OTHER_WAIT;
    FOR_EACH_CELL (wait, model, TRACE_CELL_WAITING) {
        enum trace_tier_kind kind = sample_tier_kind(wait);
        times[kind] += wait->is_idle ? 0 : (double)wait->tally.value;
        heaviest = times[kind] > times[heaviest] ? kind : heaviest;
    }
    return purposes[MIN(heaviest, TRACE_TIER_OTHER_WAIT)];
}

const char *describe_waiting(struct arena *arena, const struct model *model) {
    struct account account = account_of(model);
    uint64_t running = account.has_cpu && !model->is_narrowed ? account.cpu : account.sampled;
    struct words cpu = words_for_time(running);
    if (account_lacks_cores(&account))
        return arena_printf(
            arena,
            "The program waits for a core: it was on a CPU for %s, and ready to run for %s more.",
            cpu.text, words_for_time(account.for_a_core).text);
    if (account_mostly_waits(&account))
        return arena_printf(arena,
                            "The program mostly waits: it was on a CPU for %s and held up for %s, "
                            "most of all by %s.",
                            words_for_time(running - MIN(account.untraced, running)).text,
                            words_for_time(account.held_up).text, heaviest_wait(model));
    if (!account.has_cpu || model->is_recent->len <= 1 || model->is_narrowed ||
        (model->has_account && account.elapsed < SHORT_RUN_NANOSECONDS) ||
        100.0 * (double)account.cpu >= BUSY_PERCENT * (double)account.elapsed)
        return NULL;
    if (model->contents & HAS_WAITS)
        return account.idle > account.held_up
                   ? arena_printf(arena,
                                  "The program was mostly idle: it was on a CPU for %s of %s.",
                                  cpu.text, words_for_time(account.elapsed).text)
                   : NULL;
    return arena_printf(arena,
                        "The program mostly waits, for input or for a free core: it was on a CPU "
                        "for %s of %s, and only that can be profiled.",
                        cpu.text, words_for_time(account.elapsed).text);
}
