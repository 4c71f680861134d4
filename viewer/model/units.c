#include "viewer/model/units.h"

#include "viewer/base/text.h"

static void clear_unit(gpointer data) {
    struct unit *unit = data;
    if (unit->text)
        g_string_free(unit->text, TRUE);
}

GHashTable *units_new(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, clear_unit);
}

/* /src/old is no prefix of /src/older/a.py. */
static bool starts_with_whole_parts(struct trace_text unit, const char *prefix) {
    size_t size = strlen(prefix);
    return size > 0 && size <= unit.size && memcmp(unit.data, prefix, size) == 0 &&
           (size == unit.size || strchr("/.:", unit.data[size]) || strchr("/.:", prefix[size - 1]));
}

static struct trace_text stripped(struct trace_text unit, char *const *prefixes) {
    size_t longest = 0;
    for (char *const *prefix = prefixes; prefix && *prefix; prefix++)
        if (starts_with_whole_parts(unit, *prefix))
            longest = MAX(longest, strlen(*prefix));
    while (longest > 0 && longest < unit.size && unit.data[longest] == '/')
        longest++;
    return (struct trace_text){unit.data + longest, unit.size - longest};
}

/* A glob may leave out the folders that a path starts with. */
static bool matches_any(char *const *patterns, const char *path) {
    for (char *const *pattern = patterns; pattern && *pattern; pattern++) {
        g_autofree char *in_any_folder = g_strconcat("*/", *pattern, NULL);
        if (text_matches(*pattern, path) || text_matches(in_any_folder, path))
            return true;
    }
    return false;
}

struct unit *unit_define(struct model *model, const struct unit_rules *rules,
                         struct trace_text name) {
    const char *kept = model_intern(model, stripped(name, rules->strip_prefixes));
    struct unit *unit = g_hash_table_lookup(model->units, kept);
    if (unit)
        return unit;
    unit = arena_allocate(&model->arena, sizeof *unit);
    *unit = (struct unit){.name = kept, .path = model_intern(model, name)};
    unit->recorded_name = unit->path;
    unit->is_hidden = (rules->only && !matches_any(rules->only, unit->path)) ||
                      matches_any(rules->hide, unit->path);
    model->contents |= unit->is_hidden ? HAS_HIDDEN_UNITS : 0;
    g_hash_table_insert(model->units, (gpointer)kept, unit);
    return unit;
}

void unit_add_source(struct model *model, struct unit *unit, const struct trace_source *source) {
    unit->is_library |= (source->flags & TRACE_LIBRARY) != 0;
    unit->is_standard |= (source->flags & TRACE_STANDARD) != 0;
    if (source->digest.known) {
        unit->has_versions |= unit->digest.known && unit->digest.value != source->digest.value;
        unit->digest = source->digest;
    }
    if (source->path.size > 0)
        unit->path = model_intern(model, source->path);
    if (source->text.size == 0)
        return;
    if (!unit->text)
        unit->text = g_string_new(NULL);
    if (source->part == 0)
        g_string_truncate(unit->text, 0);
    g_string_append_len(unit->text, source->text.data, (gssize)source->text.size);
}
