#include "exceptions.h"

#include "decode.h"
#include "recorder/vms/common/causes.h"

/* Raising and catching takes about 0.4 us, and a window halves the program's speed. So one in every
 * 8 us of windows is a tenth of the time. */
enum { MOST_CATCHES = 64, FEWEST_EXCEPTIONS = 200, MOST_NS_BETWEEN = 8000 };

static const struct cause_row cause =
    CAUSE("exception in a hot loop",
          "Raising one builds an object and a traceback, which takes as long as several calls.",
          "Test first, as with `in`, `dict.get` or `getattr` with a default, or return a value "
          "that says so.",
          .info.kind = JITSTAT_CAUSE_CALL,
          .info.reach = JITSTAT_REACH_LINE | JITSTAT_REACH_CALLEES | JITSTAT_REACH_AT_MOST);

struct catch {
    struct identity *identity; /* NULL in a free entry */
    uint32_t line, handler_line;
    uint64_t count, reported;
    char class[64];
};

static struct catch catches[MOST_CATCHES];

/* With no room, the rarest gives way. */
static struct catch *catch_at(struct method *method, uint32_t line) {
    struct catch *rarest = catches;
    method_handle(method);
    for (struct catch *entry = catches; entry < catches + MOST_CATCHES; entry++) {
        if (entry->identity == method->identity && entry->line == line)
            return entry;
        rarest = entry->count < rarest->count ? entry : rarest;
    }
    if (rarest->identity)
        identity_release(rarest->identity);
    *rarest = (struct catch){identity_acquire(method->code), line};
    return rarest;
}

/* Other handlers only tidy up, and raise it again. */
void exceptions_count(struct method *method, uint32_t unit, uint32_t handler_unit,
                      PyObject *exception) {
    const struct instruction *handler =
        &method->flow.instructions[flow_find(&method->flow, handler_unit)];
    if (handler->opcode != PUSH_EXC_INFO || handler[1].opcode == WITH_EXCEPT_START ||
        method->owner == STANDARD_CODE)
        return;
    struct catch *entry = catch_at(method, decode_line(method->code, unit));
    if (entry->count++ > 0)
        return;
    entry->handler_line = decode_line(method->code, handler[1].unit);
    snprintf(entry->class, sizeof entry->class, "%s", Py_TYPE(exception)->tp_name);
}

static void report(struct catch *entry) {
    char detail[128];
    char group[32];
    snprintf(detail, sizeof detail, "`%s` is raised here and caught at line %u", entry->class,
             entry->handler_line);
    snprintf(group, sizeof group, "%" PRIx64, entry->identity->key);
    jitstat_site site = jitstat_define_line(entry->identity->handle, entry->line);
    jitstat_miss_info info = {site, jitstat_define_cause_as(&cause.info), detail, group, site};
    jitstat_add_misses(jitstat_define_miss_as(&info), entry->count - entry->reported);
    info.site = jitstat_define_line(entry->identity->handle, entry->handler_line);
    jitstat_add_misses(jitstat_define_miss_as(&info), entry->reported == 0);
    entry->reported = entry->count;
}

void exceptions_report(uint64_t nanoseconds) {
    for (struct catch *entry = catches; entry < catches + MOST_CATCHES; entry++)
        if (entry->identity && entry->count >= FEWEST_EXCEPTIONS &&
            entry->count * MOST_NS_BETWEEN >= nanoseconds)
            report(entry);
}

void exceptions_clear(void) {
    for (struct catch *entry = catches; entry < catches + MOST_CATCHES; entry++)
        if (entry->identity)
            identity_release(entry->identity);
    memset(catches, 0, sizeof catches);
}
