#include "viewer/model/code_definitions.h"

#include "viewer/base/hash.h"

/* A method as one process defined it. The model's may have come with another id and line. */
struct defined_method {
    const char *unit;
    const char *name;
    uint64_t id;
    uint64_t line;
    struct method *method;
};

static guint hash_method(gconstpointer data) {
    const struct defined_method *method = data;
    return hash_words((uintptr_t)method->unit + method->line, (uintptr_t)method->name, method->id);
}

static gboolean same_method(gconstpointer left, gconstpointer right) {
    return memcmp(left, right, offsetof(struct defined_method, method)) == 0;
}

static uint64_t position_without_index(const struct site *site) {
    return site->bc_index == NO_BC_INDEX ? (uint64_t)site->line << 32 | site->column : 0;
}

static guint hash_site(gconstpointer data) {
    const struct site *site = data;
    return hash_words((uintptr_t)site->method, (uintptr_t)site->bytecode,
                      site->bc_index + position_without_index(site));
}

static gboolean same_site(gconstpointer left, gconstpointer right) {
    const struct site *a = left;
    const struct site *b = right;
    return a->method == b->method && a->bc_index == b->bc_index && a->bytecode == b->bytecode &&
           position_without_index(a) == position_without_index(b);
}

static guint hash_stack(gconstpointer data) {
    const struct stack *stack = data;
    return hash_words((uintptr_t)stack->site, (uintptr_t)stack->caller, 0);
}

static gboolean same_stack(gconstpointer left, gconstpointer right) {
    return memcmp(left, right, offsetof(struct stack, index)) == 0;
}

void code_definitions_init(struct definitions *definitions) {
    definitions->methods = g_hash_table_new_full(hash_method, same_method, g_free, NULL);
    definitions->sites = g_hash_table_new(hash_site, same_site);
    definitions->stacks = g_hash_table_new(hash_stack, same_stack);
}

static struct method *new_method(struct model *model, const struct trace_method *defined,
                                 const struct defined_method *key, const struct unit *unit) {
    struct method *method = arena_allocate(&model->arena, sizeof *method);
    *method = (struct method){.unit = key->unit,
                              .name = key->name,
                              .id = defined->id.value,
                              .line = defined->line,
                              .index = model->methods->len,
                              .has_id = defined->id.known,
                              .is_hidden = unit->is_hidden,
                              .source = unit};
    if (defined->label.size > 0)
        g_hash_table_insert(model->labels, (gpointer)key->name,
                            (gpointer)model_intern(model, defined->label));
    if (!unit->is_hidden)
        g_ptr_array_add(model->methods, method);
    model->contents |= HAS_METHODS;
    return method;
}

/* Most methods are defined once, and looking their sites up would be a waste. */
static void index_sites(struct definitions *definitions, struct method *method) {
    for (struct site *site = method->sites; site && !method->is_indexed; site = site->next)
        g_hash_table_add(definitions->sites, site);
    method->is_indexed = true;
}

struct method *define_method(struct definitions *definitions, const struct trace_event *event) {
    struct model *model = definitions->model;
    const struct trace_method *defined = &event->method;
    const struct unit *unit = unit_define(model, &definitions->rules, defined->unit);
    struct defined_method key = {unit->name, model_intern(model, defined->name), defined->id.value,
                                 defined->line, NULL};
    const struct defined_method *earlier = g_hash_table_lookup(definitions->methods, &key);
    if (earlier)
        key.method = earlier->method;
    else if (definitions->matching)
        key.method = matching_method(definitions->matching, event->ref);
    if (key.method)
        index_sites(definitions, key.method);
    else
        key.method = new_method(model, defined, &key, unit);
    if (!earlier && !definitions->process->is_of_1_0)
        g_hash_table_add(definitions->methods, g_memdup2(&key, sizeof key));
    return key.method;
}

static struct site *new_site(struct model *model, const struct site *key) {
    struct site *site = arena_allocate(&model->arena, sizeof *site);
    *site = *key;
    if (site->is_hidden)
        return site;
    g_ptr_array_add(model->sites, site);
    if (site->method) {
        site->next = site->method->sites;
        site->method->sites = site;
    }
    return site;
}

struct site *define_site(struct definitions *definitions, const struct trace_site *defined) {
    struct model *model = definitions->model;
    struct method *method = definitions_look_up(definitions, TRACE_METHOD, defined->method);
    struct site key = {.hits[TALLY_SLOW].role = TALLY_SLOW,
                       .method = method,
                       .bytecode = model_intern(model, defined->bytecode),
                       .operand =
                           defined->operand.size ? model_intern(model, defined->operand) : NULL,
                       .bc_index = defined->bc_index.known ? defined->bc_index.value : NO_BC_INDEX,
                       .line = defined->line,
                       .column = defined->column,
                       .is_hidden = method ? method->is_hidden : definitions->rules.only != NULL};
    bool is_indexed = !method || method->is_indexed;
    struct site *site = is_indexed ? g_hash_table_lookup(definitions->sites, &key) : NULL;
    if (!site) {
        site = new_site(model, &key);
        if (is_indexed)
            g_hash_table_add(definitions->sites, site);
    }
    if (defined->fast_cell != 0 && defined->line > 0 && method)
        model->contents |= HAS_FIGURES_BY_LINE;
    site->counts_hits |= defined->fast_cell != 0;
    for (int role = TALLY_FAST; defined->fast_cell != 0 && role <= TALLY_SLOW; role++)
        g_ptr_array_add(definitions->by_ref[TRACE_CELL],
                        site->is_hidden ? NULL : &site->hits[role]);
    return site;
}

const struct stack *define_stack(struct definitions *definitions,
                                 const struct trace_stack *defined) {
    struct model *model = definitions->model;
    struct stack key = {definitions_look_up(definitions, TRACE_SITE, defined->site),
                        definitions_look_up(definitions, TRACE_STACK, defined->caller),
                        model->stacks->len};
    if (key.site->is_hidden)
        return key.caller;
    struct stack *stack = g_hash_table_lookup(definitions->stacks, &key);
    if (!stack) {
        stack = arena_allocate(&model->arena, sizeof *stack);
        *stack = key;
        g_hash_table_add(definitions->stacks, stack);
        g_ptr_array_add(model->stacks, stack);
    }
    return stack;
}
