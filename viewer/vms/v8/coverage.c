#include "viewer/vms/v8/coverage.h"

#include <json.h>

#include "viewer/record/call_counts.h"
#include "viewer/vms/v8/json_fields.h"
#include "viewer/vms/v8/source_map.h"

static bool prepare(struct launch *launch, GError **error) {
    (void)error;
    launch_set(launch, "NODE_V8_COVERAGE", launch->folder);
    return true;
}

/* A position in a script. V8 counts in units of UTF-16. */
struct cursor {
    const char *text;
    const char *next;
    uint64_t offset;
    uint32_t line, column; /* from 0 */
};

static void step(struct cursor *cursor) {
    unsigned units = (unsigned char)*cursor->next >= 0xf0 ? 2 : 1;
    bool ends_line = *cursor->next == '\n';
    cursor->offset += units;
    cursor->line += ends_line;
    cursor->column = ends_line ? 0 : cursor->column + units;
    cursor->next = g_utf8_find_next_char(cursor->next, NULL);
}

static void move_to(struct cursor *cursor, uint64_t offset) {
    if (offset < cursor->offset)
        *cursor = (struct cursor){cursor->text, cursor->text};
    while (*cursor->next && cursor->offset < offset)
        step(cursor);
}

/* Coverage starts a function at its first word, and the log at its list of parameters. */
static struct cursor parameters_of(struct cursor start) {
    struct cursor cursor = start;
    while (*cursor.next && !strchr("(={;", *cursor.next))
        step(&cursor);
    return *cursor.next == '(' ? cursor : start;
}

static void add_script(struct call_counts *counts, json_object *script) {
    g_autofree char *path = path_of_url(text_in(script, "url"));
    g_autofree char *text = *path == '/' ? read_source_file(path) : NULL;
    if (!text)
        return;
    struct source_map *map = source_map_of(path, (struct trace_text){text, strlen(text)});
    struct cursor cursor = {text, text};
    json_object *functions = member(script, "functions");
    for (size_t i = 0; i < length_of(functions); i++) {
        json_object *function = item(functions, i);
        json_object *whole = item(member(function, "ranges"), 0);
        move_to(&cursor, json_object_get_uint64(member(whole, "startOffset")));
        const char *name = text_in(function, "functionName");
        bool is_top_level = i == 0 && cursor.offset == 0 && !*name;
        struct cursor start = is_top_level ? cursor : parameters_of(cursor);
        struct original_position original =
            map ? source_map_find(map, start.line, start.column) : (struct original_position){0};
        struct trace_method method = {
            trace_text_of(original.file ? original.file->path : path),
            trace_known((original.file ? original.column : start.column) + 1),
            trace_text_of(*name          ? name
                          : is_top_level ? "(top level)"
                                         : "(anonymous)"),
            (original.file ? original.line : start.line) + 1};
        call_counts_add(counts, method, json_object_get_uint64(member(whole, "count")));
    }
    g_clear_pointer(&map, source_map_free);
}

static void add_file(struct call_counts *counts, const char *path) {
    json_object *coverage = json_object_from_file(path);
    json_object *scripts = member(coverage, "result");
    for (size_t i = 0; i < length_of(scripts); i++)
        add_script(counts, item(scripts, i));
    json_object_put(coverage);
}

static void collect(struct harvest *harvest) {
    call_counts_collect(harvest, ".json", add_file);
}

const struct vm v8_call_counter = {.name = "v8", .prepare = prepare, .collect = collect};
