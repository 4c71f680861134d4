#include <criterion/criterion.h>

#include "tests/viewer/draft.h"
#include "viewer/views/report.h"

static struct table *build(const char *name, const struct model *model,
                           const struct model *baseline, struct report_options options) {
    struct request request;
    cr_assert(request_parse(name, &request, NULL));
    return report_build(request, model, baseline, &options);
}

static struct model *with_random_hits(struct draft *draft, guint32 seed) {
    GRand *random = g_rand_new_with_seed(seed);
    for (int i = 0; i < 500; i++) {
        g_autofree char *name = g_strdup_printf("m%d", g_rand_int_range(random, 0, 5000));
        uint32_t cell = draft_site(draft, draft_method(draft, name), 0, i % 2 ? "ADD" : "CALL");
        trace_write_count(&draft->writer, 1, cell, (uint64_t)g_rand_int_range(random, 0, 40));
        trace_write_count(&draft->writer, 1, cell + 1, 1);
    }
    g_rand_free(random);
    return draft_replay(draft, 1, 0);
}

Test(views, top_n_is_the_start_of_methods_for_any_n) {
    struct draft *draft = draft_new();
    struct model *model = with_random_hits(draft, 1);
    struct table *all = build("methods", model, NULL, (struct report_options){0});
    for (int n = 1; n < 600; n += 37) {
        g_autofree char *name = g_strdup_printf("top%d", n);
        struct table *top = build(name, model, NULL, (struct report_options){0});
        const struct row *expected = all->root->first_child;
        int rows = 0;
        FOR_EACH_CHILD (row, top->root) {
            cr_assert_eq(row->subject, expected->subject);
            expected = expected->next;
            rows++;
        }
        cr_assert_eq(rows, MIN(n, 500));
        cr_assert_eq(row_value(top, top->root, "slow").magnitude, (uint64_t)rows);
        table_free(top);
    }
    table_free(all);
    model_free(model);
    draft_free(draft);
}

Test(views, a_diff_accounts_for_every_row_of_both_runs) {
    struct draft *drafts[] = {draft_new(), draft_new()};
    struct model *old = with_random_hits(drafts[0], 2);
    struct model *new = with_random_hits(drafts[1], 3);
    struct table *diff = build("methods", new, old, (struct report_options){0});
    long double change = 0;
    uint64_t slow[2] = {0};
    FOR_EACH_CHILD (row, diff->root) {
        change += value_number(row_value(diff, row, "fast_change"));
        slow[0] += row_value(diff, row, "slow_old").magnitude;
        slow[1] += row_value(diff, row, "slow").magnitude;
    }
    cr_assert(slow[0] == 500 && slow[1] == 500);
    cr_assert(change ==
              (long double)new->all_hits[TALLY_FAST].value - old->all_hits[TALLY_FAST].value);
    table_free(diff);
    model_free(old);
    model_free(new);
    draft_free(drafts[0]);
    draft_free(drafts[1]);
}

Test(views, every_view_of_an_empty_trace_has_no_rows_and_says_so) {
    struct draft *draft = draft_new();
    struct model *model =
        draft_replay(draft, 0, NEED_HISTORY | NEED_LANES | NEED_GC | NEED_LONGEST);
    for (const struct view *view = all_views; view->name; view++) {
        struct table *table = build(view->name, model, NULL, (struct report_options){0});
        cr_assert(!table->root->first_child && table->notes->len == 1, "%s", view->name);
        table_free(table);
    }
    model_free(model);
    draft_free(draft);
}
