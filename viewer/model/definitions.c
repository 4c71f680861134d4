#include "viewer/model/definitions.h"

#include "format/schema.h"
#include "viewer/model/tracks.h"

/* Containers and tuples quote other names, so their words are cut lest a short trace ask for much.
 */
enum { MOST_QUOTED_BYTES = 4096 };

static guint hash_stack(gconstpointer data) {
    const struct stack *stack = data;
    return g_direct_hash(stack->site) * 31 + g_direct_hash(stack->caller);
}

static gboolean same_stack(gconstpointer left, gconstpointer right) {
    return memcmp(left, right, sizeof(struct stack)) == 0;
}

static guint hash_phase(gconstpointer phase) {
    return g_direct_hash(((const struct phase *)phase)->name);
}

static gboolean same_phase(gconstpointer left, gconstpointer right) {
    const struct phase *a = left;
    const struct phase *b = right;
    return a->name == b->name && a->role == b->role;
}

void definitions_init(struct definitions *definitions, struct model *model,
                      char *const *strip_prefixes) {
    *definitions = (struct definitions){.model = model,
                                        .strip_prefixes = strip_prefixes,
                                        .stacks = g_hash_table_new(hash_stack, same_stack),
                                        .phases = g_hash_table_new(hash_phase, same_phase)};
}

static void forget_refs(struct definitions *definitions) {
    for (size_t kind = 0; kind < G_N_ELEMENTS(definitions->by_ref); kind++)
        g_clear_pointer(&definitions->by_ref[kind], g_ptr_array_unref);
}

void definitions_clear(struct definitions *definitions) {
    forget_refs(definitions);
    matching_free(definitions->matching);
    g_hash_table_unref(definitions->stacks);
    g_hash_table_unref(definitions->phases);
}

void definitions_start_process(struct definitions *definitions, struct process *process) {
    forget_refs(definitions);
    for (size_t kind = 0; kind < G_N_ELEMENTS(definitions->by_ref); kind++) {
        definitions->by_ref[kind] = g_ptr_array_new();
        g_ptr_array_add(definitions->by_ref[kind], NULL);
    }
    process->phases = g_ptr_array_ref(definitions->by_ref[TRACE_PHASE]);
    definitions->process = process;
}

static void *look_up(const struct definitions *definitions, enum trace_kind kind, uint64_t ref) {
    return definitions->by_ref[kind]->pdata[ref];
}

/* /src/old is no prefix of /src/older/a.py. */
static bool starts_with_whole_parts(struct trace_text unit, const char *prefix) {
    size_t size = strlen(prefix);
    return size > 0 && size <= unit.size && memcmp(unit.data, prefix, size) == 0 &&
           (size == unit.size || strchr("/.:", unit.data[size]) || strchr("/.:", prefix[size - 1]));
}

const char *definitions_unit(struct definitions *definitions, struct trace_text unit) {
    size_t longest = 0;
    for (char *const *prefix = definitions->strip_prefixes; prefix && *prefix; prefix++)
        if (starts_with_whole_parts(unit, *prefix))
            longest = MAX(longest, strlen(*prefix));
    while (longest > 0 && longest < unit.size && unit.data[longest] == '/')
        longest++;
    return model_intern(definitions->model,
                        (struct trace_text){unit.data + longest, unit.size - longest});
}

static struct method *define_method(struct definitions *definitions,
                                    const struct trace_event *event) {
    struct model *model = definitions->model;
    struct method *method =
        definitions->matching ? matching_method(definitions->matching, event->ref) : NULL;
    if (method)
        return method;
    method = arena_allocate(&model->arena, sizeof *method);
    *method = (struct method){.unit = definitions_unit(definitions, event->method.unit),
                              .name = model_copy(model, event->method.name),
                              .id = event->method.id.value,
                              .line = event->method.line,
                              .index = model->methods->len,
                              .has_id = event->method.id.known};
    g_ptr_array_add(model->methods, method);
    model->contents |= HAS_METHODS;
    return method;
}

static struct site *define_site(struct definitions *definitions, const struct trace_site *defined) {
    struct model *model = definitions->model;
    struct site key = {.hits[TALLY_SLOW].role = TALLY_SLOW,
                       .method = look_up(definitions, TRACE_METHOD, defined->method),
                       .bytecode = model_intern(model, defined->bytecode),
                       .bc_index = defined->bc_index.known ? defined->bc_index.value : NO_BC_INDEX,
                       .line = defined->line};
    struct site *site = definitions->matching ? matching_site(definitions->matching, &key) : NULL;
    if (!site) {
        site = arena_allocate(&model->arena, sizeof *site);
        *site = key;
        g_ptr_array_add(model->sites, site);
        if (site->method) {
            site->next = site->method->sites;
            site->method->sites = site;
        }
    }
    if (defined->fast_cell != 0) {
        site->counts_hits = true;
        g_ptr_array_add(definitions->by_ref[TRACE_CELL], &site->hits[TALLY_FAST]);
        g_ptr_array_add(definitions->by_ref[TRACE_CELL], &site->hits[TALLY_SLOW]);
    }
    return site;
}

static struct stack *define_stack(struct definitions *definitions,
                                  const struct trace_stack *defined) {
    struct stack key = {look_up(definitions, TRACE_SITE, defined->site),
                        look_up(definitions, TRACE_STACK, defined->caller)};
    struct stack *stack = g_hash_table_lookup(definitions->stacks, &key);
    if (!stack) {
        stack = arena_allocate(&definitions->model->arena, sizeof *stack);
        *stack = key;
        g_hash_table_add(definitions->stacks, stack);
    }
    return stack;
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
        append_quoted(words, " of ", look_up(definitions, TRACE_TYPE, type->inner));
    return model_intern(definitions->model, (struct trace_text){words->str, words->len});
}

static const char *define_tuple(struct definitions *definitions, const struct trace_tuple *tuple) {
    g_autoptr(GString) words = g_string_new(tuple->flags & TRACE_OTHER ? "(other tuples" : "(");
    for (size_t i = 0; i < tuple->types.size; i++) {
        const char *type = look_up(definitions, TRACE_TYPE, tuple->types.items[i]);
        append_quoted(words, i > 0 ? ", " : "", type ? type : "?");
    }
    g_string_append_c(words, ')');
    return model_intern(definitions->model, (struct trace_text){words->str, words->len});
}

static unsigned content_of(enum trace_cell_kind kind) {
    switch (kind) {
    case TRACE_CELL_COUNTER:
    case TRACE_CELL_COUNTER_SITES:
        return HAS_COUNTERS;
    case TRACE_CELL_TYPED_OP:
        return HAS_TYPED_OPS;
    case TRACE_CELL_GAUGE:
        return HAS_GAUGES;
    case TRACE_CELL_BUCKET:
        return HAS_HISTOGRAMS;
    case TRACE_CELL_EXIT:
    case TRACE_CELL_EXIT_SKIPPED:
        return HAS_EXITS;
    default:
        return kind <= TRACE_CELL_CALL_DEPTH   ? HAS_CALLS
               : kind <= TRACE_CELL_SEEN_VALUE ? HAS_TYPES
                                               : HAS_INLINING;
    }
}

static struct cell_key key_of(struct definitions *definitions, const struct trace_cell *cell) {
    const struct trace_cell_schema *schema = &trace_cell_schemas[cell->kind];
    struct cell_key key = {.kind = cell->kind,
                           .flags = cell->flags & (TRACE_SAMPLED | TRACE_OTHER),
                           .unit = (uint16_t)cell->unit,
                           .name = model_intern(definitions->model, cell->name)};
    if (schema->owner == TRACE_SITE)
        key.site = look_up(definitions, TRACE_SITE, cell->owner);
    else if (schema->owner == TRACE_METHOD)
        key.method = look_up(definitions, TRACE_METHOD, cell->owner);
    if (schema->context)
        key.tuple = look_up(definitions, TRACE_TUPLE, cell->context);
    else
        key.context = cell->context;
    if (schema->subject)
        key.subject.text = look_up(definitions, schema->subject, cell->subject);
    else
        key.subject.number = cell->subject;
    return key;
}

static struct cell *define_cell(struct definitions *definitions, const struct trace_cell *defined) {
    if (defined->kind >= TRACE_CELL_CPU_TIME)
        return NULL;
    struct model *model = definitions->model;
    struct cell_key key = key_of(definitions, defined);
    struct cell *cell = g_hash_table_lookup(model->cells_by_key, &key);
    if (cell)
        return cell;
    cell = arena_allocate(&model->arena, sizeof *cell);
    *cell =
        (struct cell){.tally = {.combine = defined->combine, .role = TALLY_OF_CELL}, .key = key};
    if (key.site || key.method) {
        struct cell **first = key.site ? &key.site->cells : &key.method->cells;
        cell->next = *first;
        *first = cell;
    }
    g_hash_table_insert(model->cells_by_key, &cell->key, cell);
    g_ptr_array_add(model->cells[key.kind], cell);
    model->contents |= content_of(key.kind);
    return cell;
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
                        .role = defined->role <= TRACE_ROLE_GC_NURSERY ? defined->role
                                                                       : TRACE_ROLE_PLAIN};
    struct phase *phase = g_hash_table_lookup(definitions->phases, &key);
    if (!phase) {
        phase = arena_allocate(&model->arena, sizeof *phase);
        *phase = key;
        g_hash_table_add(definitions->phases, phase);
        g_ptr_array_add(model->phases, phase);
    }
    return phase;
}

static void define_thread(struct definitions *definitions, const struct trace_event *event) {
    GPtrArray *tracks = definitions->by_ref[TRACE_THREAD];
    if (event->ref == tracks->len)
        g_ptr_array_add(tracks, track_new(definitions->model, definitions->process, ""));
    struct track *track = tracks->pdata[event->ref];
    track->name = model_intern(definitions->model, event->thread.name);
    track->id = event->thread.id;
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
    default:
        define_thread(definitions, event);
        return;
    }
    g_ptr_array_add(definitions->by_ref[event->kind], (void *)defined);
}
