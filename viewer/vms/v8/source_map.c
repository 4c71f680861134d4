#include "viewer/vms/v8/source_map.h"

#include <sys/stat.h>

#include "viewer/base/order.h"
#include "viewer/vms/v8/fields.h"
#include "viewer/vms/v8/json_fields.h"

enum { MOST_FILE_BYTES = 256 * 1024 * 1024, NONE = -1 };

/* The generated code from this place on came from that place. */
struct segment {
    uint64_t generated; /* the line, then the column */
    int32_t file;
    int32_t name;
    uint32_t line;
    uint32_t column;
};

struct source_map {
    GArray *segments;
    GArray *files;
    GPtrArray *names;
};

char *path_of_url(const char *name) {
    g_autofree char *bare = g_strndup(name, strcspn(name, "?#"));
    char *path = g_str_has_prefix(name, "file://") ? g_filename_from_uri(bare, NULL, NULL) : NULL;
    return path ? path : g_strdup(name);
}

char *read_source_file(const char *path) {
    struct stat status;
    char *text = NULL;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
        status.st_size <= MOST_FILE_BYTES)
        g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

/* `url` is relative to the file `beside`. One such as webpack://app/src/a.ts is no path, and stays
 * as it is. A percent sign that starts no escape is kept. */
static char *resolve(const char *url, const char *beside) {
    g_autofree char *folder = g_path_get_dirname(beside);
    if (strstr(url, "://"))
        return path_of_url(url);
    g_autofree char *bare = g_strndup(url, strcspn(url, "?#"));
    g_autofree char *decoded = g_uri_unescape_string(bare, NULL);
    const char *path = decoded ? decoded : bare;
    return g_path_is_absolute(folder) ? g_canonicalize_filename(path, folder) : g_strdup(path);
}

static const char *text_at(json_object *array, size_t index) {
    return json_object_get_string(item(array, index));
}

/* A number is in base 64, five bits at a time, lowest first. Its lowest bit is its sign. */
static bool take_quantity(const char **at, int64_t *number) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    int64_t bits = 0;
    for (int shift = 0; shift < 35; shift += 5) {
        const char *digit = **at ? strchr(digits, **at) : NULL;
        if (!digit)
            return false;
        ++*at;
        bits |= ((digit - digits) & 31) << shift;
        if (digit - digits < 32) {
            *number = bits & 1 ? -(bits >> 1) : bits >> 1;
            return true;
        }
    }
    return false;
}

/* Semicolons part lines and commas segments. Each number is a step from the same one before. */
static void read_mappings(struct source_map *map, const char *at, struct segment origin) {
    enum { COLUMN, FILE_INDEX, LINE, ORIGINAL_COLUMN, NAME, FIELDS };
    int64_t sums[FIELDS] = {(uint32_t)origin.generated, origin.file, 0, 0, origin.name};
    for (uint64_t line = origin.generated >> 32; *at; at += *at != '\0') {
        int count = 0;
        for (int64_t step = 0; count < FIELDS && take_quantity(&at, &step); count++)
            sums[count] += step;
        bool has_file = count > ORIGINAL_COLUMN && (uint64_t)sums[FILE_INDEX] < map->files->len;
        bool has_name = count > NAME && (uint64_t)sums[NAME] < map->names->len;
        struct segment segment = {line << 32 | (uint32_t)sums[COLUMN],
                                  has_file ? (int32_t)sums[FILE_INDEX] : NONE,
                                  has_name ? (int32_t)sums[NAME] : NONE, (uint32_t)sums[LINE],
                                  (uint32_t)sums[ORIGINAL_COLUMN]};
        if (count > 0)
            g_array_append_val(map->segments, segment);
        if (*at == ';') {
            line++;
            sums[COLUMN] = 0;
        }
    }
}

/* A map is one section, or a list of them with the place where each starts. */
static void read_section(struct source_map *map, json_object *json, const char *path,
                         uint64_t start) {
    struct segment origin = {start, (int32_t)map->files->len, (int32_t)map->names->len, 0, 0};
    json_object *sources = member(json, "sources");
    json_object *texts = member(json, "sourcesContent");
    json_object *names = member(json, "names");
    json_object *ignored = member(json, "ignoreList");
    const char *root = json_object_get_string(member(json, "sourceRoot"));
    const char *mappings = json_object_get_string(member(json, "mappings"));
    for (size_t i = 0; i < length_of(sources); i++) {
        const char *source = text_at(sources, i);
        g_autofree char *url =
            g_strconcat(root ? root : "", root && *root && !g_str_has_suffix(root, "/") ? "/" : "",
                        source, NULL);
        struct original_file file = {source ? resolve(url, path) : NULL,
                                     g_strdup(text_at(texts, i))};
        if (!source && file.text)
            file.path = g_strdup("");
        g_array_append_val(map->files, file);
    }
    for (size_t i = 0; i < length_of(ignored); i++) {
        uint64_t index = json_object_get_uint64(item(ignored, i));
        if (index < length_of(sources))
            g_array_index(map->files, struct original_file, origin.file + index).is_ignored = true;
    }
    for (size_t i = 0; i < length_of(names); i++)
        g_ptr_array_add(map->names, g_strdup(text_at(names, i)));
    read_mappings(map, mappings ? mappings : "", origin);
}

static int by_position(const void *left, const void *right) {
    return COMPARE(((const struct segment *)left)->generated,
                   ((const struct segment *)right)->generated);
}

static struct source_map *parse(const char *text, const char *path) {
    json_object *json = text ? json_tokener_parse(text + strcspn(text, "{")) : NULL;
    if (!json)
        return NULL;
    struct source_map *map = g_new(struct source_map, 1);
    *map = (struct source_map){g_array_new(false, false, sizeof(struct segment)),
                               g_array_new(false, false, sizeof(struct original_file)),
                               g_ptr_array_new_with_free_func(g_free)};
    read_section(map, json, path, 0);
    json_object *sections = member(json, "sections");
    for (size_t i = 0; i < length_of(sections); i++) {
        json_object *section = item(sections, i);
        json_object *offset = member(section, "offset");
        uint64_t line = (uint32_t)json_object_get_int(member(offset, "line"));
        uint32_t column = (uint32_t)json_object_get_int(member(offset, "column"));
        read_section(map, member(section, "map"), path, line << 32 | column);
    }
    json_object_put(json);
    g_array_sort(map->segments, by_position);
    return map;
}

/* Only blank lines and other comments may follow it. */
static char *find_url(struct trace_text text) {
    while (text.size > 0) {
        const char *newline = memrchr(text.data, '\n', text.size);
        struct trace_text line =
            newline ? text_after(text, (size_t)(newline - text.data) + 1) : text;
        struct trace_text url;
        text.size -= line.size + (newline != NULL);
        if (match(line, "%*//# sourceMappingURL=%s", &url) ||
            match(line, "%*//@ sourceMappingURL=%s", &url) ||
            match(line, "%*//#sourceMappingURL=%s", &url) ||
            match(line, "%*/*# sourceMappingURL=%s*/%*", &url))
            return g_strstrip(g_strndup(url.data, url.size));
        take_indent(&line);
        if (line.size > 4 && !starts_with(line, "//")) /* a module's wrapper may end with "}});" */
            break;
    }
    return NULL;
}

struct source_map *source_map_of(const char *path, struct trace_text text) {
    g_autofree char *url = find_url(text);
    if (!url)
        return NULL;
    char *data = g_str_has_prefix(url, "data:") ? strchr(url, ',') : NULL;
    if (data && g_strstr_len(url, data - url, ";base64") && strlen(data + 1) > 1) {
        gsize size = 0;
        g_base64_decode_inplace(data + 1, &size)[size] = '\0';
        return parse(data + 1, path);
    }
    if (data) {
        g_autofree char *decoded = g_uri_unescape_string(data + 1, NULL);
        return parse(decoded, path);
    }
    g_autofree char *map_path = resolve(url, path);
    g_autofree char *contents = read_source_file(map_path);
    return parse(contents, map_path);
}

void source_map_free(struct source_map *map) {
    for (guint i = 0; i < map->files->len; i++) {
        g_free(g_array_index(map->files, struct original_file, i).path);
        g_free(g_array_index(map->files, struct original_file, i).text);
    }
    g_array_unref(map->segments);
    g_array_unref(map->files);
    g_ptr_array_unref(map->names);
    g_free(map);
}

struct original_position source_map_find(const struct source_map *map, uint32_t line,
                                         uint32_t column) {
    const struct segment *segments = (const struct segment *)(const void *)map->segments->data;
    uint64_t wanted = (uint64_t)line << 32 | column;
    FIND_FIRST(after, map->segments->len, segments[after].generated <= wanted);
    const struct segment *found = after > 0 ? &segments[after - 1] : NULL;
    if (!found || found->generated >> 32 != line || found->file == NONE ||
        !g_array_index(map->files, struct original_file, found->file).path)
        return (struct original_position){0};
    bool is_named = found->generated == wanted && found->name != NONE;
    return (struct original_position){&g_array_index(map->files, struct original_file, found->file),
                                      found->line, found->column,
                                      is_named ? map->names->pdata[found->name] : NULL};
}
