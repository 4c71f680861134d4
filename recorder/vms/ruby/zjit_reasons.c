#include "recorder/vms/ruby/zjit_reasons.h"

#include "jitstat.h"
#include "recorder/vms/ruby/advice.h"
#include "recorder/vms/ruby/internals.h"

static const char prefix[] = "exit_";

/* Asking Ruby for one counter is slow, so the reasons that were found last are asked first. */
static struct reason *first;

/* Not in that list: these exits never reach the hook. */
static struct reason *compile_error;

struct reason *reasons_add(ID key) {
    const char *text = rb_id2name(key);
    if (strncmp(text, prefix, strlen(prefix)) != 0)
        return NULL;
    text += strlen(prefix);
    struct reason *reason = malloc(sizeof *reason + strlen(text) + 1);
    if (!reason)
        return NULL;
    *reason = (struct reason){memcpy(reason + 1, text, strlen(text) + 1), RB_ID2SYM(key), 0, first};
    if (strcmp(text, "compile_error") == 0)
        compile_error = reason;
    else
        first = reason;
    return reason;
}

void reasons_settle(struct reason *reason, uint64_t value, bool is_recorded) {
    if (is_recorded && value > reason->explained) {
        advice_define(EXIT, reason->name, reason->name);
        jitstat_exit nowhere = jitstat_define_exit(jitstat_define_opcode(""), reason->name);
        jitstat_add((jitstat_counter){nowhere.index}, value - reason->explained);
    }
    reason->explained = value;
}

static uint64_t read_counter(VALUE key) {
    return RB_FIX2ULONG(rb_zjit_stats(NULL, Qnil, key));
}

static uint64_t count_unexplained(void) {
    uint64_t count = read_counter(RB_ID2SYM(rb_intern("side_exit_count")));
    if (compile_error)
        count -= read_counter(compile_error->key);
    for (const struct reason *reason = first; reason; reason = reason->next)
        count -= reason->explained;
    return count;
}

struct reason *reasons_find_current(void) {
    static struct reason uncounted = {.name = "(unknown)"};
    if (!first)
        return &uncounted;
    if (count_unexplained() != 1)
        return NULL;
    struct reason **link = &first;
    while (*link && read_counter((*link)->key) == (*link)->explained)
        link = &(*link)->next;
    struct reason *found = *link;
    if (found) {
        *link = found->next;
        found->next = first;
        first = found;
    }
    return found;
}
