/* Any bytes, as a trace, are either refused or shown by every view, format and export. */
#include <json.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/fuzz/scratch.h"
#include "viewer/compact/compact.h"
#include "viewer/model/selection.h"
#include "viewer/model/validation.h"
#include "viewer/print/export.h"
#include "viewer/print/print.h"
#include "viewer/views/report.h"

enum { ALL_NEEDS = NEED_HISTORY | NEED_LANES | NEED_ZOOM | NEED_GC | NEED_LONGEST };

struct capture {
    FILE *out;
    char *text;
    size_t size;
};

static FILE *capture_begin(struct capture *capture) {
    return capture->out = open_memstream(&capture->text, &capture->size);
}

static void capture_check(struct capture *capture, bool is_json) {
    fclose(capture->out);
    g_assert_true(g_utf8_validate_len(capture->text, capture->size, NULL));
    if (is_json) {
        struct json_tokener *tokener = json_tokener_new_ex(4 * TRACE_MAX_DEPTH);
        json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
        json_object_put(json_tokener_parse_ex(tokener, capture->text, (int)capture->size));
        g_assert_cmpint(json_tokener_get_error(tokener), ==, json_tokener_success);
        json_tokener_free(tokener);
    }
    free(capture->text);
}

static void print_views(const struct model *model, const struct model *baseline,
                        const struct report_options *options) {
    static printer *const printers[] = {print_text, print_json, print_csv, print_markdown};
    g_autoptr(GArray) views = g_array_new(FALSE, FALSE, sizeof(struct printed));
    struct request top = {"top2", view_named("methods"), 2};
    struct printed printed = {top.name, report_build(top, model, baseline, options)};
    g_array_append_val(views, printed);
    for (const struct view *view = all_views; view->name; view++) {
        struct request request = {view->name, view, 0};
        printed = (struct printed){view->name, report_build(request, model, baseline, options)};
        g_array_append_val(views, printed);
    }
    struct printout printout = {model, baseline, (struct printed *)(void *)views->data, views->len};
    for (size_t i = 0; i < G_N_ELEMENTS(printers); i++) {
        struct capture capture;
        printers[i](capture_begin(&capture), &printout);
        capture_check(&capture, printers[i] == print_json);
    }
    for (size_t i = 0; i < printout.size; i++)
        table_free((struct table *)printout.views[i].table);
}

static void export_all(GPtrArray *sources, struct selection selection) {
    struct capture capture;
    struct chrome_export *export = chrome_export_new(capture_begin(&capture));
    g_autoptr(GError) error = NULL;
    struct model *model =
        selection_load(selection, sources,
                       (struct replay_options){.observer = chrome_export_observer(export)}, &error);
    chrome_export_finish(export, model);
    capture_check(&capture, model != NULL);
    if (!model)
        return;
    export_folded_exits(capture_begin(&capture), model, CPU_LENS);
    export_folded_phases(capture.out, model, CPU_LENS);
    for (enum measure_id measure = 0; measure < MEASURES; measure++)
        export_folded_time(capture.out, model, (struct lens){measure, measure % 2});
    capture_check(&capture, false);
    model_free(model);
}

static void compact(struct source *source, uint64_t every) {
    struct capture capture;
    g_autoptr(GError) error = NULL;
    compact_trace(source, capture_begin(&capture), &(struct compaction){every}, &error);
    fclose(capture.out);
    free(capture.text);
}

static struct model *load(GPtrArray *sources, struct selection selection, char **hide) {
    g_autoptr(GError) error = NULL;
    struct model *model =
        selection_load(selection, sources,
                       (struct replay_options){.needs = ALL_NEEDS, .units.hide = hide}, &error);
    g_assert_true((model == NULL) == (error != NULL));
    g_free(model ? model_warning(model) : NULL);
    return model;
}

/* The input's size picks the window and the options, so that an input is a whole trace. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const struct selection windows[] = {
        {"1us", "5us"}, {"warm", NULL}, {NULL, "warm"}, {"2us", "2us"}, {"1ms", "1000s"}};
    static const struct report_options options[] = {
        {.hiding = HIDE_BY_DEFAULT, .view.is_for_people = true},
        {.sort = "count", .depth = 2, .view = {.reason = "g*", .min_duration = 100}},
        {.filter = "a", .sort = "name", .view.tuple = "*Int*"}};
    struct selection window = windows[size % G_N_ELEMENTS(windows)];
    g_autofree char *path = scratch_file("trace.mp", bytes, size);
    g_autoptr(GPtrArray) sources = scratch_sources(path);
    compact(sources->pdata[0], 1 + size % 3 * 2000);
    validate_source(sources->pdata[0], &(struct validation){0}, NULL);
    struct model *whole = load(sources, (struct selection){0}, NULL);
    if (whole) {
        struct model *part = load(sources, window, size % 7 == 0 ? (char *[]){"lib", NULL} : NULL);
        print_views(whole, NULL, &(struct report_options){0});
        if (part)
            print_views(part, size % 2 ? whole : NULL, &options[size % G_N_ELEMENTS(options)]);
        export_all(sources, size % 4 < 2 ? window : (struct selection){0});
        model_free(part);
    }
    model_free(whole);
    unlink(path);
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

/* Changes to bytes seldom turn a one-byte msgpack number into a long one, so half are of that
 * kind. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    static const uint64_t extremes[] = {UINT64_MAX,     INT64_MAX,          (uint64_t)INT64_MIN,
                                        TRACE_MAX_TIME, TRACE_MAX_TIME - 1, TRACE_MAX_TIME / 2,
                                        UINT32_MAX,     TRACE_MAX_DEPTH,    1000000};
    enum { UINT64_TAG = 0xcf, INT64_TAG = 0xd3 };
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    uint64_t number = GUINT64_TO_BE(extremes[g_rand_int(random) % G_N_ELEMENTS(extremes)]);
    size_t at = size > 0 ? g_rand_int(random) % size : 0;
    if (g_rand_boolean(random) || size == 0 || size + sizeof number > room || bytes[at] >= 0x80)
        return LLVMFuzzerMutate(bytes, size, room);
    memmove(bytes + at + sizeof number, bytes + at, size - at);
    bytes[at] = g_rand_boolean(random) ? UINT64_TAG : INT64_TAG;
    memcpy(bytes + at + 1, &number, sizeof number);
    return size + sizeof number;
}
