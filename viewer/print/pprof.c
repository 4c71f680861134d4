/* A profile is one message whose fields may come in any order. So each text, function and location
 * is written when it is first met, and the output is compressed as it is made. */
#include "viewer/print/pprof.h"

#include <archive.h>
#include <archive_entry.h>

#include "viewer/base/error.h"
#include "viewer/base/text.h"
#include "viewer/model/samples.h"
#include "viewer/print/protobuf.h"

/* The numbers of the fields, in each message of profile.proto. */
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING };
enum { TIME_NANOS = 9, DURATION_NANOS, PERIOD_TYPE, COMMENT = 13, DEFAULT_SAMPLE_TYPE };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { ID = 1, MAPPING_FILE = 5, HAS_FUNCTIONS = 7, HAS_FILE_NAMES, HAS_LINE_NUMBERS };
enum { LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_NAME = 2, FUNCTION_FILE = 4, FUNCTION_LINE };

enum { ONLY_MAPPING = 1, CHUNK_SIZE = 1 << 16, LONGEST_TEXT = 1000 };

/* The sample types: each measure, and then these. */
enum { SAMPLES = MEASURES, SLOW_HITS, EXITS, TYPES };

static const struct {
    const char *name;
    unsigned content;
} counts[TYPES] = {[SAMPLES] = {"samples", HAS_SAMPLES},
                   [SLOW_HITS] = {"slow_hits", HAS_HITS},
                   [EXITS] = {"exits", HAS_EXITS}};

static bool has_type(const struct model *model, int type) {
    return type < MEASURES ? model->contents & measures[type].needs &&
                                 lens_unit(model, (struct lens){type}) != TRACE_UNIT_COUNT
                           : model->contents & counts[type].content;
}

static const char *type_name(int type) {
    return type < MEASURES ? measures[type].pprof_type : counts[type].name;
}

struct profile {
    const struct model *model;
    struct lens lens; /* says which frames are shown */
    struct archive *archive;
    GString *out;
    GHashTable *texts;     /* these three give ids: by text, */
    GHashTable *functions; /* by method, */
    GHashTable *locations; /* and by site, or by method for a stand-in */
    GHashTable *namesakes; /* how many methods have each label */
    bool has_failed;
};

static void drain(struct profile *profile) {
    profile->has_failed |=
        archive_write_data(profile->archive, profile->out->str, profile->out->len) < 0;
    g_string_truncate(profile->out, 0);
}

static uint64_t known_id(GHashTable *ids, const void *key) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(ids, key));
}

static uint64_t new_id(GHashTable *ids, const void *key) {
    gsize id = g_hash_table_size(ids) + 1;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    g_hash_table_insert(ids, (gpointer)key, GSIZE_TO_POINTER(id));
    return id;
}

/* pprof prints texts to a terminal as they are, so they are made safe here. Text 0 is "". */
static uint64_t text_id(struct profile *profile, const char *text) {
    uint64_t id = known_id(profile->texts, text);
    if (id > 0 || !*text)
        return id;
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_fitted(safe, text, LONGEST_TEXT, TEXT_UTF8);
    protobuf_add_part(profile->out, STRING, safe);
    return new_id(profile->texts, g_strdup(text));
}

/* pprof merges functions of one name, so those that share one get their unit and line. */
static char *unique_name(const struct profile *profile, const struct method *method) {
    const char *label = model_label(profile->model, method->name);
    if (known_id(profile->namesakes, label) < 2)
        return g_strdup(*label ? label : "(unnamed)");
    return g_strdup_printf(method->line > 0 ? "%s (%s:%u)" : "%s (%s)", label, method->unit,
                           method->line);
}

static uint64_t function_id(struct profile *profile, const struct method *method) {
    uint64_t id = known_id(profile->functions, method);
    if (id > 0)
        return id;
    g_autoptr(GString) function = g_string_new(NULL);
    g_autofree char *name = unique_name(profile, method);
    protobuf_add_number(function, ID, id = new_id(profile->functions, method));
    protobuf_add_number(function, FUNCTION_NAME, text_id(profile, name));
    protobuf_add_number(function, FUNCTION_FILE, text_id(profile, method->unit));
    protobuf_add_number(function, FUNCTION_LINE, method->line);
    protobuf_add_part(profile->out, FUNCTION, function);
    return id;
}

/* `site` may be NULL. */
static uint64_t location_id(struct profile *profile, const struct method *method,
                            const struct site *site) {
    bool has_site = site && site->method == method;
    const void *key = has_site ? (const void *)site : method;
    uint64_t id = known_id(profile->locations, key);
    if (id > 0)
        return id;
    g_autoptr(GString) location = g_string_new(NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    protobuf_add_number(line, LINE_FUNCTION, function_id(profile, method));
    protobuf_add_number(line, LINE_NUMBER, has_site ? site->line : 0);
    protobuf_add_number(location, ID, id = new_id(profile->locations, key));
    protobuf_add_number(location, LOCATION_MAPPING, ONLY_MAPPING);
    protobuf_add_part(location, LOCATION_LINE, line);
    protobuf_add_part(profile->out, LOCATION, location);
    return id;
}

struct sample {
    int type;
    uint64_t value;
    const struct method *method;
    const struct site *site;
    const struct stack *callers;
    bool is_cut;
    const char *labels[4][2];  /* key and text; one with no text is left out */
    const char *const *phases; /* ends with NULL, or is NULL */
};

static void add_locations(struct profile *profile, GString *list, const struct sample *sample) {
    protobuf_append_varint(list, location_id(profile, sample->method, sample->site));
    const struct stack *stack = sample->callers;
    for (int depth = 0; stack && depth < TRACE_MAX_DEPTH; stack = stack->caller, depth++)
        if (!profile->lens.folds_libraries || site_is_own(stack->site))
            protobuf_append_varint(list,
                                   location_id(profile, frame_method(stack->site), stack->site));
    if (sample->is_cut || stack)
        protobuf_append_varint(list, location_id(profile, stand_in(STAND_IN_CUT), NULL));
}

static void add_label(struct profile *profile, GString *message, const char *key,
                      const char *text) {
    if (!text || !*text)
        return;
    g_autoptr(GString) label = g_string_new(NULL);
    protobuf_add_number(label, LABEL_KEY, text_id(profile, key));
    protobuf_add_number(label, LABEL_TEXT, text_id(profile, text));
    protobuf_add_part(message, SAMPLE_LABEL, label);
}

static void add_sample(struct profile *profile, struct sample sample) {
    if (sample.value == 0 || !has_type(profile->model, sample.type))
        return;
    g_autoptr(GString) message = g_string_new(NULL);
    g_autoptr(GString) part = g_string_new(NULL);
    add_locations(profile, part, &sample);
    protobuf_add_part(message, SAMPLE_LOCATIONS, part);
    for (int type = 0; type < TYPES; type++)
        if (has_type(profile->model, type))
            protobuf_append_varint(part, type == sample.type ? MIN(sample.value, INT64_MAX) : 0);
    protobuf_add_part(message, SAMPLE_VALUES, part);
    for (size_t i = 0; i < G_N_ELEMENTS(sample.labels); i++)
        add_label(profile, message, sample.labels[i][0], sample.labels[i][1]);
    for (const char *const *phase = sample.phases; phase && *phase; phase++)
        add_label(profile, message, "phase", *phase);
    protobuf_add_part(profile->out, SAMPLE, message);
    if (profile->out->len >= CHUNK_SIZE)
        drain(profile);
}

static void add_cell(struct profile *profile, int type, const struct cell *cell) {
    struct stack frame = sample_frame(cell, profile->lens);
    add_sample(profile,
               (struct sample){type,
                               cell->tally.value,
                               sample_method(cell, profile->lens),
                               frame.site,
                               frame.caller,
                               cell->key.flags & TRACE_OTHER,
                               {{"tier", cell->key.tier ? cell->key.tier->name : NULL},
                                {"tier_kind", tier_kind_name(sample_tier_kind(cell))},
                                {"thread", sample_thread(cell)},
                                {sample_is_wait(cell) ? "detail" : "type", cell->key.name}},
                               cell->key.labels ? cell->key.labels->phases : NULL});
}

static void add_samples(struct profile *profile) {
    const struct model *model = profile->model;
    const struct method *lost = stand_in(STAND_IN_LOST);
    for (struct lens lens = {0}; lens.measure < MEASURES; lens.measure++) {
        FOR_EACH_SAMPLE (sample, model, lens)
            add_cell(profile, lens.measure, sample);
        add_sample(profile, (struct sample){lens.measure, lost_weight(model, lens), lost});
    }
    FOR_EACH_CELL (cell, model, TRACE_CELL_SAMPLES)
        add_cell(profile, SAMPLES, cell);
    add_sample(profile, (struct sample){SAMPLES, model_sum(model, TRACE_CELL_LOST_SAMPLES), lost});
}

static void add_counts(struct profile *profile) {
    const struct model *model = profile->model;
    for (guint i = 0; i < model->sites->len; i++) {
        const struct site *site = model->sites->pdata[i];
        add_sample(profile, (struct sample){SLOW_HITS, site_slow(site), frame_method(site), site,
                                            .labels = {{"bytecode", site->bytecode}}});
    }
    for (int kind = TRACE_CELL_EXIT; kind <= TRACE_CELL_EXIT_SKIPPED; kind++)
        FOR_EACH_CELL (cell, model, kind)
            add_sample(profile,
                       (struct sample){EXITS, cell->tally.value, frame_method(cell->key.site),
                                       cell->key.site,
                                       kind == TRACE_CELL_EXIT ? cell->key.subject.stack : NULL,
                                       .labels = {{"reason", cell->key.name},
                                                  {"bytecode", cell->key.site->bytecode}}});
}

static void add_type(struct profile *profile, unsigned field, int type) {
    const char *unit = type >= MEASURES                          ? "count"
                       : measures[type].unit == TRACE_UNIT_BYTES ? "bytes"
                                                                 : "nanoseconds";
    g_autoptr(GString) message = g_string_new(NULL);
    protobuf_add_number(message, TYPE_NAME, text_id(profile, type_name(type)));
    protobuf_add_number(message, TYPE_UNIT, text_id(profile, unit));
    protobuf_add_part(profile->out, field, message);
}

/* The mapping tells pprof that there is no binary to look names up in. */
static void add_header(struct profile *profile, int first) {
    const struct model *model = profile->model;
    struct window extent = model_extent(model);
    protobuf_add_bytes(profile->out, STRING, "", 0);
    for (int type = 0; type < TYPES; type++)
        if (has_type(model, type))
            add_type(profile, SAMPLE_TYPE, type);
    add_type(profile, PERIOD_TYPE, first);
    protobuf_add_number(profile->out, DEFAULT_SAMPLE_TYPE, text_id(profile, type_name(first)));
    protobuf_add_number(profile->out, TIME_NANOS,
                        model->origin ? MIN(saturating_add(model->origin, extent.from), INT64_MAX)
                                      : 0);
    protobuf_add_number(profile->out, DURATION_NANOS, MIN(extent.to - extent.from, INT64_MAX));
    if (model->vm)
        protobuf_add_number(profile->out, COMMENT, text_id(profile, model->vm));
    g_autoptr(GString) mapping = g_string_new(NULL);
    protobuf_add_number(mapping, ID, ONLY_MAPPING);
    for (unsigned field = HAS_FUNCTIONS; field <= HAS_LINE_NUMBERS; field++)
        protobuf_add_number(mapping, field, true);
    protobuf_add_part(profile->out, MAPPING, mapping);
}

static GHashTable *count_namesakes(const struct model *model) {
    GHashTable *labels = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < model->methods->len; i++) {
        const char *label = model_label(model, ((struct method *)model->methods->pdata[i])->name);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        g_hash_table_insert(labels, (gpointer)label, GSIZE_TO_POINTER(known_id(labels, label) + 1));
    }
    return labels;
}

static struct archive *open_gzip(FILE *out) {
    struct archive *archive = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_set_format_raw(archive);
    archive_write_add_filter_gzip(archive);
    archive_write_set_filter_option(archive, "gzip", "timestamp", NULL);
    archive_write_set_bytes_in_last_block(archive, 1);
    archive_write_open_FILE(archive, out);
    archive_write_header(archive, entry); /* if any of these fails, so does the first write */
    archive_entry_free(entry);
    return archive;
}

bool export_pprof(FILE *out, const struct model *model, struct lens lens, GError **error) {
    if (lens.measure != MEASURE_CPU && !lens_has_data(model, lens))
        return FAIL(error, "the trace has no samples of %s", measures[lens.measure].noun);
    /* What pprof shows by default. */
    int first = has_type(model, lens.measure) ? (int)lens.measure : 0;
    while (first < TYPES && !has_type(model, first))
        first++;
    if (first == TYPES)
        return FAIL(error, "the trace has no samples, hits or exits for pprof");
    g_autoptr(GString) buffer = g_string_new(NULL);
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) locations = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) namesakes = count_namesakes(model);
    struct profile profile = {model,     lens,      open_gzip(out), buffer, texts,
                              functions, locations, namesakes,      false};
    add_header(&profile, first);
    add_samples(&profile);
    add_counts(&profile);
    drain(&profile);
    bool is_written =
        (archive_write_close(profile.archive) == ARCHIVE_OK && !profile.has_failed) ||
        FAIL(error, "cannot write the profile: %s", g_strerror(archive_errno(profile.archive)));
    archive_write_free(profile.archive);
    return is_written;
}
