#include "viewer/findings/finding.h"

#include "viewer/model/cause_facts.h"

static const double least_percent = 0.1;

struct finding *finding_new(struct finder *finder, enum trace_cause_kind kind, const char *what) {
    struct finding *finding = arena_allocate(finder->arena, sizeof *finding);
    *finding = (struct finding){.kind = kind,
                                .what = what,
                                .evidence = g_string_new(NULL),
                                .sites = g_array_new(FALSE, FALSE, sizeof(struct finding_site))};
    g_ptr_array_add(finder->findings, finding);
    return finding;
}

struct finding *general_finding_new(struct finder *finder, enum trace_cause_kind kind,
                                    const char *what, const char *advice) {
    struct finding *finding = finding_new(finder, kind, what);
    const struct cause *cause = cause_named(finder->model, what);
    finding->advice = cause && cause_is_curable(cause) ? cause->advice : advice;
    finding->is_at_most = true;
    append_sentence(finding->evidence, cause ? cause->explanation : "");
    return finding;
}

struct finding *symptom_new(struct finder *finder, const char *what, const struct site *site,
                            uint64_t part, uint64_t whole) {
    struct finding *finding = finding_new(finder, TRACE_CAUSE_JIT, what);
    finding->site = site;
    finding->share = 100.0 * (double)part / (double)whole;
    return finding;
}

const char *finding_kind_name(enum trace_cause_kind kind) {
    static const char *const names[TRACE_CAUSE_KINDS] = {"jit",  "growth",     "repeat", "call",
                                                         "wait", "allocation", "gc"};
    return names[kind];
}

bool part_matters(double part, double whole) {
    return 100.0 * part >= least_percent * whole;
}

bool is_symptom(uint64_t count, uint64_t whole) {
    return count >= HOT && part_matters((double)count, (double)whole);
}

/* A VM may look for a cause in only some of a site's runs, so a small part is enough. */
bool site_is_explained(const struct model *model, const struct site *site, uint64_t count) {
    enum { LEAST_EXPLAINED_PERCENT = 1 };
    double explained = 0;
    for (const struct cell *cell = site->cells; cell; cell = cell->next) {
        const struct cause *cause = cause_of(model, cell);
        explained += cause && cause->kind == TRACE_CAUSE_JIT ? (double)cell->tally.value : 0;
    }
    return 100 * explained >= LEAST_EXPLAINED_PERCENT * (double)count;
}

void prepend_sentence(GString *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_prepend(g_string_prepend(out, out->len > 0 ? " " : ""), sentence);
}

void append_sentence(GString *out, const char *sentence) {
    if (*sentence)
        g_string_append_printf(out, "%s%s%s", out->len > 0 ? " " : "", sentence,
                               strchr(".!?", sentence[strlen(sentence) - 1]) ? "" : ".");
}
