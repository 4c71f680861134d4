#include "viewer/model/definitions.h"

#include "viewer/model/code_definitions.h"

/* The name of a container or a tuple is made of other names, which may be made of others in turn.
 * Without this limit, a few definitions could spell a name of gigabytes. */
enum { MOST_QUOTED_BYTES = 4096 };

static guint hash_phase(gconstpointer phase) {
    return g_direct_hash(((const struct phase *)phase)->name);
}

static gboolean same_phase(gconstpointer left, gconstpointer right) {
    const struct phase *a = left;
    const struct phase *b = right;
    return a->name == b->name && a->role == b->role;
}

void definitions_init(struct definitions *definitions, struct model *model, struct unit_rules rules,
                      struct narrowing narrowing) {
    model->is_narrowed = narrowing.phase.text || narrowing.thread.text;
    *definitions = (struct definitions){.model = model,
                                        .rules = rules,
                                        .narrowing = narrowing,
                                        .phases = g_hash_table_new(hash_phase, same_phase),
                                        .tiers = g_hash_table_new(NULL, NULL)};
    code_definitions_init(definitions);
}

static void forget_refs(struct definitions *definitions) {
    for (size_t kind = 0; kind < G_N_ELEMENTS(definitions->by_ref); kind++)
        g_clear_pointer(&definitions->by_ref[kind], g_ptr_array_unref);
}

void definitions_clear(struct definitions *definitions) {
    forget_refs(definitions);
    matching_free(definitions->matching);
    GHashTable *tables[] = {definitions->methods, definitions->sites, definitions->stacks,
                            definitions->phases, definitions->tiers};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
}

void definitions_start_process(struct definitions *definitions, struct process *process) {
    forget_refs(definitions);
    g_hash_table_remove_all(definitions->methods);
    for (size_t kind = 0; kind < G_N_ELEMENTS(definitions->by_ref); kind++) {
        definitions->by_ref[kind] = g_ptr_array_new();
        g_ptr_array_add(definitions->by_ref[kind], NULL);
    }
    process->phases = g_ptr_array_ref(definitions->by_ref[TRACE_PHASE]);
    definitions->process = process;
    memset(definitions->has_kind, 0, sizeof definitions->has_kind);
}

/* Merged processes may be of different VMs, or recorded in different ways. A method is judged by
 * the tiers and the samples of its own. */
static void settle_methods(struct definitions *definitions) {
    const GPtrArray *tiers = definitions->by_ref[TRACE_TIER];
    const GPtrArray *methods = definitions->by_ref[TRACE_METHOD];
    struct tier *top = NULL;
    for (guint i = 1; i < tiers->len; i++) {
        struct tier *tier = tiers->pdata[i];
        if (tier->kind != TRACE_TIER_COMPILED || (top && tier->index <= top->index))
            continue;
        if (top)
            top->is_outranked = true;
        top = tier;
    }
    for (guint i = 1; i < methods->len; i++) {
        struct method *method = methods->pdata[i];
        method->was_profiled |=
            definitions->has_kind[TRACE_CELL_TIME] || definitions->has_kind[TRACE_CELL_SAMPLES];
        if (top && (!method->top_tier || method->top_tier->index < top->index))
            method->top_tier = top;
    }
}

void definitions_settle(struct definitions *definitions, bool finished) {
    struct model *model = definitions->model;
    const bool *has = definitions->has_kind;
    /* Times and bare counts cannot be added, so if any process has only counts, all go by those. */
    bool is_untimed =
        definitions->has_untimed_samples || (has[TRACE_CELL_SAMPLES] && !has[TRACE_CELL_TIME]);
    if (finished)
        definitions->has_untimed_samples = is_untimed;
    definitions->has_times |= has[TRACE_CELL_TIME] || has[TRACE_CELL_WAITING];
    model->contents &= ~(unsigned)HAS_SAMPLED_TIME;
    if (definitions->has_times && !is_untimed)
        model->contents |= HAS_SAMPLED_TIME;
    settle_methods(definitions);
    const GPtrArray *tallies = definitions->by_ref[TRACE_CELL];
    for (guint i = 0; has[TRACE_CELL_COUNTER] && !has[TRACE_CELL_EXIT] && i < tallies->len; i++) {
        struct tally *tally = tallies->pdata[i];
        if (tally && tally->role == TALLY_OF_CELL)
            ((struct cell *)tally)->has_no_sited_exits = true;
    }
}

static void append_quoted(GString *words, const char *separator, const char *name) {
    if (words->len < MOST_QUOTED_BYTES) {
        g_string_append(words, separator);
        g_string_append_len(words, name, (gssize)strnlen(name, MOST_QUOTED_BYTES));
    }
}

static const char *define_type(struct definitions *definitions, const struct trace_type *type) {
    g_autoptr(GString) words = g_string_new(type->flags & TRACE_TYPE_READ_WRITE ? "RW " : "");
    g_string_append_len(words, type->name.data, (gssize)type->name.size);
    if (type->flags & TRACE_TYPE_OBJECT)
        g_string_append(words, " (type object)");
    if (type->inner != 0)
        append_quoted(words, " of ", definitions_look_up(definitions, TRACE_TYPE, type->inner));
    return model_intern(definitions->model, (struct trace_text){words->str, words->len});
}

static const char *define_tuple(struct definitions *definitions, const struct trace_tuple *tuple) {
    g_autoptr(GString) words = g_string_new(tuple->flags & TRACE_OTHER ? "(other tuples" : "(");
    for (size_t i = 0; i < tuple->types.size; i++) {
        const char *type = definitions_look_up(definitions, TRACE_TYPE, tuple->types.items[i]);
        append_quoted(words, i > 0 ? ", " : "", type ? type : "?");
    }
    g_string_append_c(words, ')');
    return model_intern(definitions->model, (struct trace_text){words->str, words->len});
}

static struct cell_key key_of(struct definitions *definitions, const struct trace_cell *cell) {
    const struct trace_cell_schema *schema = &trace_cell_schemas[cell->kind];
    struct cell_key key = {.kind = cell->kind,
                           .flags = cell->flags & (TRACE_SAMPLED | TRACE_OTHER),
                           .unit = (uint16_t)cell->unit,
                           .name = model_intern(definitions->model, cell->name),
                           .context = cell->context,
                           .subject.number = cell->subject};
    if (kind_is_sampled(cell->kind))
        key.labels = definitions_look_up(definitions, TRACE_LABELS, cell->labels);
    else if (schema->topic == TRACE_TOPIC_CAUSES && cell->group.size > 0)
        key.group = model_intern(definitions->model, cell->group);
    if (schema->owner == TRACE_SITE)
        key.site = definitions_look_up(definitions, TRACE_SITE, cell->owner);
    else if (schema->owner == TRACE_METHOD)
        key.method = definitions_look_up(definitions, TRACE_METHOD, cell->owner);
    if (schema->context)
        key.context = (uintptr_t)definitions_look_up(definitions, schema->context, cell->context);
    if (schema->subject)
        key.subject.number =
            (uintptr_t)definitions_look_up(definitions, schema->subject, cell->subject);
    return key;
}

/* Time in hidden code goes to the nearest caller that is shown. All else there is left out. */
static bool is_counted(struct cell_key *key) {
    if (key->site ? !key->site->is_hidden : !key->method || !key->method->is_hidden)
        return true;
    if (!kind_is_sampled(key->kind) && key->kind != TRACE_CELL_SIZED_TIME &&
        key->kind != TRACE_CELL_SIZED_SAMPLES)
        return false;
    const struct stack *callers = key->subject.stack;
    key->flags |= CELL_INHERITED;
    key->site = callers ? (struct site *)callers->site : NULL;
    key->subject.stack = callers ? callers->caller : NULL;
    return true;
}

static struct cell *define_cell(struct definitions *definitions, const struct trace_cell *defined) {
    if (defined->kind >= TRACE_CELL_KINDS)
        return NULL;
    struct model *model = definitions->model;
    unsigned topic = 1U << trace_cell_schemas[defined->kind].topic;
    model->contents |= topic | (defined->kind == TRACE_CELL_TIME ? HAS_SAMPLED_TIME : 0);
    definitions->has_kind[defined->kind] = true;
    struct cell_key key = key_of(definitions, defined);
    bool is_left_out =
        kind_is_sampled(key.kind)
            ? !narrowing_keeps(&definitions->narrowing, key.labels)
            : model->is_narrowed && trace_cell_schemas[key.kind].topic == TRACE_TOPIC_LOSSES;
    if (is_left_out || !is_counted(&key))
        return NULL;
    if (key.site && key.site->line > 0 && topic & (HAS_EXITS | HAS_ANY_MEASURE | HAS_CAUSES))
        model->contents |= HAS_FIGURES_BY_LINE;
    struct cell *cell = g_hash_table_lookup(model->cells_by_key, &key);
    if (cell)
        return cell;
    cell = arena_allocate(&model->arena, sizeof *cell);
    *cell = (struct cell){.tally = {.combine = defined->combine, .role = TALLY_OF_CELL},
                          .key = key,
                          .ns_per_hit = key.kind == TRACE_CELL_MISS ? defined->ns_per_hit : 0};
    if (key.kind == TRACE_CELL_LIVE)
        cell->balance = arena_allocate(&model->arena, sizeof *cell->balance);
    if (key.site || key.method) {
        struct cell **first = key.site ? &key.site->cells : &key.method->cells;
        cell->next = *first;
        *first = cell;
    }
    g_hash_table_insert(model->cells_by_key, &cell->key, cell);
    g_ptr_array_add(model->cells[key.kind], cell);
    return cell;
}

static struct tier *define_tier(struct definitions *definitions, const struct trace_tier *defined) {
    struct model *model = definitions->model;
    const char *name = model_intern(model, defined->name);
    struct tier *tier = g_hash_table_lookup(definitions->tiers, name);
    uint32_t kind = MIN(defined->kind, TRACE_TIER_KINDS);
    if (tier && tier->kind == kind)
        return tier;
    tier = arena_allocate(&model->arena, sizeof *tier);
    *tier = (struct tier){.name = name, .kind = kind, .index = model->tiers->len};
    g_hash_table_insert(definitions->tiers, (gpointer)name, tier);
    g_ptr_array_add(model->tiers, tier);
    return tier;
}

static struct cause *define_cause(struct model *model, const struct trace_cause *defined) {
    const char *name = model_intern(model, defined->name);
    struct cause *cause = g_hash_table_lookup(model->causes, name);
    if (cause)
        return cause;
    cause = arena_allocate(&model->arena, sizeof *cause);
    *cause = (struct cause){
        name,
        model_intern(model, defined->advice),
        model_intern(model, defined->explanation),
        defined->ns_per_hit,
        defined->saving > 0 ? MIN(defined->saving, 100) : 100,
        defined->reach,
        defined->kind < TRACE_CAUSE_KINDS ? defined->kind : TRACE_CAUSE_JIT,
        defined->callee.size > 0 ? model_intern(model, defined->callee) : NULL,
        defined->callee_unit.size > 0 ? model_intern(model, defined->callee_unit) : NULL};
    if (cause->callee)
        g_ptr_array_add(model->callee_causes, cause);
    g_hash_table_insert(model->causes, (gpointer)name, cause);
    model->contents |= HAS_CAUSES;
    return cause;
}

static struct ratio *define_ratio(struct model *model, const struct trace_ratio *defined) {
    const char *name = model_intern(model, defined->name);
    for (guint i = 0; model->processes->len > 1 && i < model->ratios->len; i++)
        if (((struct ratio *)model->ratios->pdata[i])->name == name)
            return model->ratios->pdata[i];
    struct ratio *ratio = arena_allocate(&model->arena, sizeof *ratio);
    *ratio =
        (struct ratio){name, model_intern(model, defined->part),
                       arena_allocate(&model->arena, (defined->whole.size + 1) * sizeof(char *))};
    for (size_t i = 0; i < defined->whole.size; i++)
        ratio->whole[i] = model_intern(model, defined->whole.items[i]);
    g_ptr_array_add(model->ratios, ratio);
    model->contents |= HAS_RATIOS;
    return ratio;
}

static struct phase *define_phase(struct definitions *definitions,
                                  const struct trace_phase *defined) {
    struct model *model = definitions->model;
    struct phase key = {.name = model_intern(model, defined->name),
                        .index = model->phases->len,
                        .role = defined->role};
    struct phase *phase = g_hash_table_lookup(definitions->phases, &key);
    if (!phase) {
        phase = arena_allocate(&model->arena, sizeof *phase);
        *phase = key;
        g_hash_table_add(definitions->phases, phase);
        g_ptr_array_add(model->phases, phase);
    }
    return phase;
}

void definitions_add(struct definitions *definitions, const struct trace_event *event) {
    const void *defined = NULL;
    switch (event->kind) {
    case TRACE_METHOD:
        defined = define_method(definitions, event);
        break;
    case TRACE_SITE:
        defined = define_site(definitions, &event->site);
        break;
    case TRACE_STACK:
        defined = define_stack(definitions, &event->stack);
        break;
    case TRACE_TYPE:
        defined = define_type(definitions, &event->type);
        break;
    case TRACE_TUPLE:
        defined = define_tuple(definitions, &event->tuple);
        break;
    case TRACE_CELL:
        defined = define_cell(definitions, &event->cell);
        break;
    case TRACE_RATIO:
        defined = define_ratio(definitions->model, &event->ratio);
        break;
    case TRACE_PHASE:
        defined = define_phase(definitions, &event->phase);
        break;
    case TRACE_TIER:
        defined = define_tier(definitions, &event->tier);
        break;
    case TRACE_CAUSE:
        defined = define_cause(definitions->model, &event->cause);
        break;
    case TRACE_LABELS:
        defined = labels_define(definitions->model, &event->labels);
        break;
    default:
        return;
    }
    g_ptr_array_add(definitions->by_ref[event->kind], (void *)defined);
}
