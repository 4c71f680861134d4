#include "viewer/vms/v8/code.h"

#include "viewer/base/order.h"
#include "viewer/vms/v8/fields.h"
#include "viewer/vms/v8/natives.h"

enum { REMEMBERED = 16 * 1024, MOST_INLINED_DEPTH = 64 };

struct instruction {
    uint64_t offset;
    struct spot spot;
};

struct code_map {
    struct scripts *scripts;
    GPtrArray *all;
    GTree *by_start;

    /* Ticks return to the same addresses, so their locations are remembered until code changes. */
    uint64_t generation;
    struct memory {
        uint64_t key;
        uint64_t generation;
        struct location location;
    } memories[REMEMBERED];
};

static int by_address(gconstpointer left, gconstpointer right) {
    return COMPARE(GPOINTER_TO_SIZE(left), GPOINTER_TO_SIZE(right));
}

static void free_code(gpointer data) {
    struct code *code = data;
    g_free(code->name);
    g_clear_pointer(&code->calls, g_hash_table_unref);
    g_free(code->unread);
    g_clear_pointer(&code->instructions, g_array_unref);
    g_clear_pointer(&code->inlinings, g_array_unref);
    g_free(code);
}

struct code_map *code_map_new(struct scripts *scripts) {
    struct code_map *map = g_new0(struct code_map, 1);
    map->scripts = scripts;
    map->all = g_ptr_array_new_with_free_func(free_code);
    map->by_start = g_tree_new(by_address);
    map->generation = 1;
    return map;
}

void code_map_free(struct code_map *map) {
    g_ptr_array_unref(map->all);
    g_tree_unref(map->by_start);
    g_free(map);
}

/* The code that starts last, at or before an address. */
static struct code *code_before(const struct code_map *map, uint64_t address) {
    GTreeNode *after = g_tree_upper_bound(map->by_start, number_key(address));
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(map->by_start);
    return node ? g_tree_node_value(node) : NULL;
}

static bool reaches(const struct code *code, uint64_t address) {
    return code && saturating_add(code->start, code->size) > address;
}

static void insert(struct code_map *map, struct code *code) {
    uint64_t last = saturating_add(code->start, code->size - 1);
    for (struct code *old; reaches(old = code_before(map, last), code->start); map->generation++)
        g_tree_remove(map->by_start, number_key(old->start));
    g_tree_insert(map->by_start, number_key(code->start), code);
}

struct code *code_map_add(struct code_map *map, struct code code) {
    code.size = MAX(code.size, 1);
    code.somewhere = (struct spot){NO_POSITION, NOT_INLINED, 0};
    struct code *added = g_memdup2(&code, sizeof code);
    g_ptr_array_add(map->all, added);
    if (code.function && code.kind == CODE_BYTECODE)
        code.function->bytecode = added;
    insert(map, added);
    return added;
}

void code_map_move(struct code_map *map, uint64_t from, uint64_t to) {
    struct code *code = g_tree_lookup(map->by_start, number_key(from));
    if (!code)
        return;
    g_tree_remove(map->by_start, number_key(from));
    code->start = to;
    insert(map, code);
    map->generation++;
}

/* Until it is asked for, the name is the one that V8 logged. */
const char *code_name(struct code *code) {
    if (code->name && !code->is_named) {
        g_autofree char *logged = code->name;
        code->name = code->kind == CODE_REGEXP ? name_of_regexp(logged) : name_of_builtin(logged);
    }
    code->is_named = true;
    return code->name;
}

/* Takes a letter and the number after it, as in "O178". -1 becomes UINT32_MAX. */
static bool take_item(struct trace_text *text, char letter, uint32_t *value) {
    uint64_t number = 0;
    if (text->size == 0 || text->data[0] != letter)
        return false;
    bool is_negative = text->size > 1 && text->data[1] == '-';
    *text = text_after(*text, is_negative ? 2 : 1);
    *value = take_digits(text, &number) && !is_negative ? (uint32_t)number : UINT32_MAX;
    return true;
}

static struct spot take_spot(struct trace_text *text) {
    struct spot spot = {NO_POSITION, NOT_INLINED, 0};
    take_item(text, 'O', &spot.position);
    take_item(text, 'I', &spot.inlining);
    return spot;
}

/* "F0O508F1O20I0" says which function was inlined at which spot, and "S0x1aS0x2b" lists those. */
static void read_inlinings(struct code_map *map, struct code *code, struct trace_text calls,
                           struct trace_text addresses) {
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    for (uint64_t address = 0; starts_with(addresses, "S");) {
        addresses = text_after(addresses, 1);
        g_ptr_array_add(functions,
                        take_hex(&addresses, &address) ? function_at(map->scripts, address) : NULL);
    }
    code->inlinings = g_array_new(false, false, sizeof(struct inlining));
    for (uint32_t index = 0; take_item(&calls, 'F', &index);) {
        struct inlining inlining = {index < functions->len ? functions->pdata[index] : NULL,
                                    take_spot(&calls)};
        g_array_append_val(code->inlinings, inlining);
    }
}

struct code *code_describe(struct code_map *map, struct trace_text fields) {
    uint64_t address = 0;
    uint64_t script = 0;
    uint64_t start = 0;
    if (!take_address(&fields, &address) || !take_decimal(&fields, &script) ||
        !take_decimal(&fields, &start))
        return NULL;
    struct code *code = g_tree_lookup(map->by_start, number_key(address));
    if (!code || !code->function || code->unread || code->instructions)
        return code;
    if (!code->function->script) {
        code->function->script = scripts_find(map->scripts, script);
        code->function->start = (uint32_t)start;
    }
    take_field(&fields);
    struct trace_text positions = take_field(&fields);
    struct trace_text calls = take_field(&fields);
    code->unread = g_strndup(positions.data, positions.size);
    if (calls.size > 0)
        read_inlinings(map, code, calls, take_field(&fields));
    return code;
}

static int by_offset(const void *left, const void *right) {
    return COMPARE(((const struct instruction *)left)->offset,
                   ((const struct instruction *)right)->offset);
}

/* "C210O178I0": from this offset on, the code stands for that spot. */
static void read_instructions(struct code *code) {
    g_autofree char *unread = g_steal_pointer(&code->unread);
    struct trace_text text = {unread, strlen(unread)};
    code->instructions = g_array_new(false, false, sizeof(struct instruction));
    for (uint32_t offset = 0; take_item(&text, 'C', &offset);) {
        struct instruction instruction = {offset, take_spot(&text)};
        g_array_append_val(code->instructions, instruction);
    }
    g_array_sort(code->instructions, by_offset);
}

static struct spot *spot_at(struct code *code, uint64_t offset) {
    if (code->unread)
        read_instructions(code);
    FIND_FIRST(after, code->instructions ? code->instructions->len : 0,
               g_array_index(code->instructions, struct instruction, after).offset <= offset);
    return after > 0 ? &g_array_index(code->instructions, struct instruction, after - 1).spot
                     : &code->somewhere;
}

struct location code_locate(struct code_map *map, uint64_t address, bool is_return_address) {
    uint64_t key = address << 1 | is_return_address;
    struct memory *memory = &map->memories[hash_id(&key) % REMEMBERED];
    if (memory->key == key && memory->generation == map->generation)
        return memory->location;
    struct code *code = code_before(map, address);
    if (!reaches(code, address))
        return (struct location){0};
    uint64_t offset = address - code->start;
    /* The interpreter gives the address of the bytecode itself. */
    if (is_return_address && code->kind != CODE_BYTECODE && offset > 0)
        offset--;
    struct location location = {code, code->function ? spot_at(code, offset) : NULL};
    if (!code->function || code->instructions) /* or else its table may be on the next line */
        *memory = (struct memory){key, map->generation, location};
    return location;
}

/* The first spot that has the word, or any spot if that is empty, provided that all are on one
 * line. */
static struct spot *find_on_one_line(const struct code *bytecode, struct trace_text word) {
    const struct script *script = bytecode->function->script;
    struct spot *found = NULL;
    for (guint i = 0; i < bytecode->instructions->len; i++) {
        struct spot *spot = &g_array_index(bytecode->instructions, struct instruction, i).spot;
        if (word.size > 0 && !script_has_word(script, spot->position, word))
            continue;
        if (found && script_line(script, found->position) != script_line(script, spot->position))
            return NULL;
        found = found ? found : spot;
    }
    return found;
}

struct spot *code_find_call(struct code *code, struct trace_text callee) {
    struct code *bytecode = code->function->bytecode;
    if (bytecode && bytecode->unread)
        read_instructions(bytecode);
    if (!bytecode || !bytecode->instructions || !code->function->script)
        return &code->somewhere;
    if (!code->calls)
        code->calls = number_table_new(NULL);
    gpointer key = number_key(trace_digest(TRACE_EMPTY_DIGEST, callee.data, callee.size));
    struct spot *spot = g_hash_table_lookup(code->calls, key);
    if (spot)
        return spot;
    spot = find_on_one_line(bytecode, callee);
    spot = spot ? spot : find_on_one_line(bytecode, trace_text_of(""));
    spot = spot ? spot : &code->somewhere;
    g_hash_table_insert(code->calls, key, spot);
    return spot;
}

static struct inlining *inlining_of(const struct code *code, struct spot spot) {
    return code->inlinings && spot.inlining < code->inlinings->len
               ? &g_array_index(code->inlinings, struct inlining, spot.inlining)
               : NULL;
}

struct function *spot_function(const struct code *code, struct spot spot) {
    const struct inlining *inlining = inlining_of(code, spot);
    return inlining ? inlining->function : spot.inlining == NOT_INLINED ? code->function : NULL;
}

struct frame spot_frame(struct code_map *map, struct output *output, struct code *code,
                        struct spot *spot, uint32_t callers) {
    uint32_t sites[MOST_INLINED_DEPTH];
    int depth = 0;
    for (int steps = 0; spot && steps < MOST_INLINED_DEPTH; steps++) {
        struct function *function = spot->site ? NULL : spot_function(code, *spot);
        if (function)
            spot->site = function_site(map->scripts, function, spot->position)->event.ref;
        if (spot->site)
            sites[depth++] = spot->site;
        struct inlining *inlining = inlining_of(code, *spot);
        spot = inlining ? &inlining->call : NULL;
    }
    if (depth == 0)
        sites[depth++] = function_site(map->scripts, code->function, NO_POSITION)->event.ref;
    while (--depth > 0)
        callers = output_stack(output, sites[depth], callers);
    return (struct frame){sites[0], callers};
}
