#include "viewer/vms/v8/source_map.h"

#include <json.h>
#include <sys/stat.h>

#include "viewer/base/order.h"
#include "viewer/vms/v8/fields.h"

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

/* A name such as webpack://app/src/a.ts is no path, and stays as it is. */
static char *resolve(const char *name, const char *beside) {
    g_autofree char *path = path_of_url(name);
    g_autofree char *folder = g_path_get_dirname(beside);
    if (strstr(path, "://") || !g_path_is_absolute(folder))
        return g_steal_pointer(&path);
    return g_canonicalize_filename(path, folder);
}

static json_object *member(json_object *object, const char *name, json_type type) {
    json_object *value = json_object_object_get(object, name);
    return json_object_is_type(value, type) ? value : NULL;
}

static size_t length_of(json_object *array) {
    return array ? json_object_array_length(array) : 0;
}

static const char *text_at(json_object *array, size_t index) {
    return index < length_of(array)
               ? json_object_get_string(json_object_array_get_idx(array, index))
               : NULL;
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
    json_object *sources = member(json, "sources", json_type_array);
    json_object *texts = member(json, "sourcesContent", json_type_array);
    json_object *names = member(json, "names", json_type_array);
    const char *root = json_object_get_string(member(json, "sourceRoot", json_type_string));
    const char *mappings = json_object_get_string(member(json, "mappings", json_type_string));
    for (size_t i = 0; i < length_of(sources); i++) {
        g_autofree char *name = g_build_path("/", root ? root : "", text_at(sources, i), NULL);
        struct original_file file = {resolve(name, path), g_strdup(text_at(texts, i)), NULL};
        g_array_append_val(map->files, file);
    }
    for (size_t i = 0; i < length_of(names); i++)
        g_ptr_array_add(map->names, g_strdup(text_at(names, i)));
    read_mappings(map, mappings ? mappings : "", origin);
}

static int by_place(const void *left, const void *right) {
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
    json_object *sections = member(json, "sections", json_type_array);
    for (size_t i = 0; i < length_of(sections); i++) {
        json_object *section = json_object_array_get_idx(sections, i);
        json_object *offset = member(section, "offset", json_type_object);
        uint64_t line = (uint32_t)json_object_get_int(member(offset, "line", json_type_int));
        uint32_t column = (uint32_t)json_object_get_int(member(offset, "column", json_type_int));
        read_section(map, member(section, "map", json_type_object), path, line << 32 | column);
    }
    json_object_put(json);
    g_array_sort(map->segments, by_place);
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
        if (match(line, "%*//# sourceMappingURL=%s", &url))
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
    g_autofree char *decoded = g_uri_unescape_string(data ? data + 1 : url, NULL);
    if (data || !decoded)
        return parse(decoded, path);
    g_autofree char *map_path = resolve(decoded, path);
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

struct original_place source_map_find(const struct source_map *map, uint32_t line,
                                      uint32_t column) {
    const struct segment *segments = (const struct segment *)(const void *)map->segments->data;
    uint64_t wanted = (uint64_t)line << 32 | column;
    guint low = 0;
    for (guint high = map->segments->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (segments[middle].generated <= wanted)
            low = middle + 1;
        else
            high = middle;
    }
    const struct segment *found = low > 0 ? &segments[low - 1] : NULL;
    if (!found || found->generated >> 32 != line || found->file == NONE)
        return (struct original_place){0};
    bool is_named = found->generated == wanted && found->name != NONE;
    return (struct original_place){&g_array_index(map->files, struct original_file, found->file),
                                   found->line, found->column,
                                   is_named ? map->names->pdata[found->name] : NULL};
}
