#include "viewer/record/call_counts.h"

#include "viewer/record/account_writer.h"

struct call_counts {
    struct account_writer *account;
};

void call_counts_collect(struct harvest *harvest, const char *suffix,
                         void (*read)(struct call_counts *counts, const char *path)) {
    g_autoptr(GPtrArray) paths = files_in(harvest->folder, suffix);
    g_autofree char *path = g_build_filename(harvest->folder, "calls.mp", NULL);
    FILE *trace = paths->len > 0 ? fopen(path, "wbe") : NULL;
    if (!trace)
        return;
    struct call_counts counts = {account_begin(trace, 0)};
    for (guint i = 0; i < paths->len; i++)
        read(&counts, paths->pdata[i]);
    account_end(counts.account, 0);
    fclose(trace);
}

void call_counts_add(struct call_counts *counts, struct trace_method method, uint64_t calls) {
    if (calls == 0)
        return;
    uint32_t ref =
        account_define(counts->account, &(struct trace_event){TRACE_METHOD, .method = method});
    account_count(counts->account, 0, (struct trace_cell){TRACE_CELL_CALLS, .owner = ref}, calls);
}
