#include "viewer/vms/v8/caches.h"

#include "viewer/vms/v8/causes.h"
#include "viewer/vms/v8/shapes.h"

enum {
    MOST_POLYMORPHIC = 4,
    MOST_KEPT = 12,
    MOST_QUOTED = 3,
    MOST_QUOTED_BYTES = 60,
    MOST_KEY_BYTES = 64
};

enum cache_state { MONOMORPHIC, POLYMORPHIC, MEGAMORPHIC };

struct sighting {
    uint64_t address;
    struct shape *shape;
    uint64_t misses;
};

/* Several closures of one function have a cache each. They are counted together, as the worst. */
struct cache {
    struct trace_entry *site;
    uint32_t position;
    enum cache_state state;
    unsigned megamorphic_accesses; /* a bit for each enum access */
    char *kind;
    char *key;
    bool keys_vary;
    bool is_built_in;
    uint64_t time; /* when it reached its state */
    uint64_t misses;
    uint64_t unkept; /* misses on shapes past MOST_KEPT */
    GArray *sightings;
};

struct caches {
    GPtrArray *all;
    GHashTable *by_site;
};

#define SIGHTING(cache, index) (&g_array_index((cache)->sightings, struct sighting, index))

static void clear_sighting(gpointer sighting) {
    shape_release(((struct sighting *)sighting)->shape);
}

static void free_cache(gpointer data) {
    struct cache *cache = data;
    g_array_unref(cache->sightings);
    g_free(cache->kind);
    g_free(cache->key);
    g_free(cache);
}

struct caches *caches_new(void) {
    struct caches *caches = g_new(struct caches, 1);
    *caches = (struct caches){g_ptr_array_new_with_free_func(free_cache), number_table_new(NULL)};
    return caches;
}

void caches_free(struct caches *caches) {
    g_ptr_array_unref(caches->all);
    g_hash_table_unref(caches->by_site);
    g_free(caches);
}

enum access access_of(struct trace_text kind) {
    if (contains(kind, "Keyed"))
        return contains(kind, "Store") ? ACCESS_KEYED_STORE : ACCESS_KEYED_LOAD;
    return contains(kind, "Store") ? ACCESS_STORE : ACCESS_LOAD;
}

static struct cache *cache_at(struct caches *caches, struct trace_entry *site, uint32_t position,
                              struct trace_text kind, struct trace_text key) {
    struct cache *cache = g_hash_table_lookup(caches->by_site, number_key(site->event.ref));
    key.size = MIN(key.size, MOST_KEY_BYTES);
    if (cache) {
        cache->keys_vary |= !text_is(key, cache->key);
        return cache;
    }
    cache = g_new(struct cache, 1);
    *cache =
        (struct cache){site, position, .kind = g_strndup(kind.data, MIN(kind.size, MOST_KEY_BYTES)),
                       .key = g_strndup(key.data, key.size),
                       .sightings = g_array_new(false, false, sizeof(struct sighting))};
    g_array_set_clear_func(cache->sightings, clear_sighting);
    g_ptr_array_add(caches->all, cache);
    g_hash_table_insert(caches->by_site, number_key(site->event.ref), cache);
    return cache;
}

/* A cache that stays as it was has swapped an outdated shape for its successor. */
static void note_shape(struct isolate *isolate, struct cache *cache, uint64_t address,
                       uint64_t time) {
    for (guint i = 0; i < cache->sightings->len; i++) {
        if (SIGHTING(cache, i)->address == address) {
            SIGHTING(cache, i)->misses++;
            return;
        }
    }
    guint room = cache->state == MONOMORPHIC   ? 1
                 : cache->state == POLYMORPHIC ? MOST_POLYMORPHIC
                                               : MOST_KEPT;
    if (cache->sightings->len == MOST_KEPT) {
        cache->unkept++;
        return;
    }
    if (cache->sightings->len == room)
        g_array_remove_index(cache->sightings, 0);
    struct sighting sighting = {address, shape_at(isolate->shapes, address), 1};
    g_array_append_val(cache->sightings, sighting);
    if (sighting.shape && sighting.shape->deleted_at)
        blame_delete(isolate->output, time, cache->site->event.ref, sighting.shape->deleted_at,
                     "it meets an object that `delete` turned into a dictionary");
}

bool read_cache(struct isolate *isolate, struct trace_text kind, struct trace_text fields) {
    uint64_t instruction = 0;
    uint64_t time = 0;
    uint64_t shape = 0;
    if (!take_address(&fields, &instruction) || !take_time(isolate, &fields, &time))
        return false;
    for (int i = 0; i < 3; i++) /* the line and column are wrong in inlined code */
        take_field(&fields);
    struct trace_text letter = take_field(&fields);
    if (letter.size != 1 || !take_address(&fields, &shape))
        return false;
    struct trace_text key = take_field(&fields);
    if (starts_with(key, "jitstat:"))
        shapes_label(isolate->shapes, shape, text_after(key, strlen("jitstat:")));
    /* X is a function that has not yet run enough to have caches. A global has no shape. */
    if (!strchr("1PNDG", letter.data[0]) || shape == 0 || contains(kind, "Global") ||
        starts_with(key, "jitstat:"))
        return true;
    struct location at = code_locate(isolate->code, instruction, true);
    struct function *function = at.spot ? spot_function(at.code, *at.spot) : NULL;
    if (!function || at.spot->position == NO_POSITION)
        return true;
    struct trace_entry *site = function_site(isolate->scripts, function, at.spot->position);
    struct cache *cache = cache_at(isolate->caches, site, at.spot->position, kind, key);
    cache->is_built_in = function_is_built_in(function);
    enum cache_state state = *letter.data == '1'   ? MONOMORPHIC
                             : *letter.data == 'P' ? POLYMORPHIC
                                                   : MEGAMORPHIC;
    if (state > cache->state || cache->misses == 0)
        cache->time = time;
    if (state == MEGAMORPHIC && cache->state != MEGAMORPHIC) {
        if (!function->megamorphic)
            function->megamorphic = g_ptr_array_new();
        g_ptr_array_add(function->megamorphic, cache);
    }
    if (state == MEGAMORPHIC)
        cache->megamorphic_accesses |= 1U << access_of(kind);
    cache->state = MAX(cache->state, state);
    cache->misses++;
    note_shape(isolate, cache, shape, time);
    return true;
}

static void add_spots(const struct function *function, uint32_t inlining, enum access access,
                      GArray *spots) {
    for (guint i = 0; function && function->megamorphic && i < function->megamorphic->len; i++) {
        const struct cache *cache = function->megamorphic->pdata[i];
        struct spot spot = {cache->position, inlining, cache->site->event.ref};
        if (cache->megamorphic_accesses & 1U << access)
            g_array_append_val(spots, spot);
    }
}

void find_megamorphic(const struct code *code, enum access access, GArray *spots) {
    add_spots(code->function, NOT_INLINED, access, spots);
    for (guint i = 0; code->inlinings && i < code->inlinings->len; i++)
        add_spots(g_array_index(code->inlinings, struct inlining, i).function, i, access, spots);
}

bool site_is_megamorphic(const struct caches *caches, uint32_t site, enum access access) {
    const struct cache *cache = g_hash_table_lookup(caches->by_site, number_key(site));
    return cache && cache->megamorphic_accesses & 1U << access;
}

/* Shapes that differ only in what a name cannot show are numbered. */
static GPtrArray *names_of_shapes(const struct cache *cache, const char *key) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < cache->sightings->len; i++) {
        g_autofree char *plain = shape_name(SIGHTING(cache, i)->shape, key);
        char *name = g_strdup(plain);
        for (int n = 2; g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL); n++) {
            g_free(name);
            name = g_strdup_printf("%s #%d", plain, n);
        }
        g_ptr_array_add(names, name);
    }
    return names;
}

static bool has_property(GPtrArray *properties, const char *name) {
    return g_ptr_array_find_with_equal_func(properties, name, g_str_equal, NULL);
}

/* Appends how the shapes differ. */
static void describe_difference(GString *out, const struct cache *cache) {
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) optional = g_ptr_array_new();
    bool same_order = true;
    for (guint i = 0; i < cache->sightings->len; i++)
        if (SIGHTING(cache, i)->shape && SIGHTING(cache, i)->shape->depth > 0)
            g_ptr_array_add(lists, shape_properties(SIGHTING(cache, i)->shape));
    for (guint i = 0; i < lists->len; i++) {
        GPtrArray *list = lists->pdata[i];
        GPtrArray *next = lists->pdata[(i + 1) % lists->len];
        for (guint j = 0; j < list->len; j++) {
            if (!has_property(next, list->pdata[j]) && !has_property(optional, list->pdata[j]))
                g_ptr_array_add(optional, list->pdata[j]);
            same_order &= j < next->len && strcmp(list->pdata[j], next->pdata[j]) == 0;
        }
    }
    for (guint i = 0; i < MIN(optional->len, MOST_QUOTED); i++)
        g_string_append_printf(out, "%s`%s`", i == 0 ? "; only some have " : ", ",
                               (char *)optional->pdata[i]);
    if (optional->len > MOST_QUOTED)
        g_string_append_printf(out, " and %u more", optional->len - MOST_QUOTED);
    if (optional->len == 0 && lists->len > 1)
        g_string_append(out, same_order ? "; they have the same properties, but another class or "
                                          "prototype each"
                                        : "; they have the same properties in different orders");
}

/* Advice about constructors is only for objects that the program makes. The shapes that Node was
 * built with, those of strings among them, are often not described. */
static enum megamorphism megamorphism_of(const struct cache *cache) {
    guint objects = 0;
    guint strings = 0;
    for (guint i = 0; i < cache->sightings->len; i++) {
        const struct shape *shape = SIGHTING(cache, i)->shape;
        objects += shape && shape->depth > 0;
        strings += shape && shape->kind && g_str_has_suffix(shape->kind, "String");
    }
    if (cache->keys_vary || cache->sightings->len <= MOST_POLYMORPHIC)
        return MANY_KEYS;
    return 2 * objects > cache->sightings->len ? MANY_SHAPES
           : strings > 1 && objects == 0       ? MANY_STRINGS
                                               : MANY_KEYS;
}

static void blame_megamorphic(struct isolate *isolate, const struct cache *cache, const char *key,
                              const GPtrArray *names) {
    enum megamorphism kind = megamorphism_of(cache);
    g_autoptr(GString) detail = g_string_new(NULL);
    if (key)
        g_string_printf(detail, "`%s` is %s ", key,
                        strstr(cache->kind, "Store") ? "written to" : "read from");
    else
        g_string_assign(detail, "its key varies, on ");
    g_string_append_printf(detail, "%s%u shape%s", cache->unkept > 0 ? "more than " : "",
                           names->len, plural(names->len));
    guint quoted = 0;
    for (size_t size = 0; quoted < MIN(names->len, MOST_QUOTED); quoted++)
        if ((size += strlen(names->pdata[quoted])) > MOST_QUOTED_BYTES)
            break;
    for (guint i = 0; i < quoted; i++)
        g_string_append_printf(detail, "%s%s",
                               i > 0                 ? ", "
                               : quoted < names->len ? ", such as "
                                                     : ": ",
                               (char *)names->pdata[i]);
    if (kind == MANY_SHAPES)
        describe_difference(detail, cache);
    /* Time is known by the function more surely than by the site, so a function is one finding. */
    g_autofree char *group = g_strdup_printf("%u", cache->site->event.site.method);
    struct trace_cell miss = {TRACE_CELL_MISS, .name = trace_text_of(detail->str),
                              .owner = cache->site->event.ref, .group = trace_text_of(group),
                              .context = megamorphic_cause(isolate->output, kind)};
    output_add(isolate->output, cache->time, &miss, cache->misses);
}

static void write_cache(struct isolate *isolate, struct cache *cache) {
    struct output *output = isolate->output;
    char *key = unescaped(trace_text_of(cache->key));
    g_free(cache->key);
    cache->key = key;
    cache->site->event.site.bytecode = trace_text_of(cache->kind);
    cache->site->event.site.operand = trace_text_of(cache->keys_vary ? NULL : key);
    g_autoptr(GPtrArray) names = names_of_shapes(cache, key);
    /* A cache also gives up on one shape with many keys. Its last miss then stands for the rest. */
    bool has_few = cache->state == MEGAMORPHIC && names->len <= MOST_POLYMORPHIC;
    struct trace_cell cell = {TRACE_CELL_SEEN_TYPE, TRACE_SAMPLED, .owner = cache->site->event.ref};
    for (guint i = 0; i < names->len; i++) {
        uint64_t misses = SIGHTING(cache, i)->misses - (has_few && i + 1 == names->len);
        cell.subject =
            output_type(output, (struct trace_type){.name = trace_text_of(names->pdata[i])});
        if (misses > 0)
            output_add(output, cache->time, &cell, misses);
    }
    cell.subject = 0;
    cell.flags |= TRACE_OTHER;
    if (has_few || cache->unkept > 0)
        output_add(output, cache->time, &cell, has_few + cache->unkept);
    if (cache->state == MEGAMORPHIC && !cache->is_built_in)
        blame_megamorphic(isolate, cache, cache->keys_vary ? NULL : key, names);
}

void write_caches(struct isolate *isolate) {
    for (guint i = 0; i < isolate->caches->all->len; i++)
        write_cache(isolate, isolate->caches->all->pdata[i]);
}
