#include "viewer/tui/bars.h"

#include "viewer/base/quantity.h"
#include "viewer/base/text.h"

enum { PROGRESS_WIDTH = 40, WIDEST_LABEL = 20 };

static void append_names(GString *out, const GPtrArray *sources) {
    g_autofree char *name = g_filename_display_basename(((struct source *)sources->pdata[0])->name);
    g_string_append(out, name);
    if (sources->len > 1)
        g_string_append_printf(out, " and %u more", sources->len - 1);
}

static void append_narrowing(GString *out, const struct desk *desk) {
    struct selection selection = loader_selection(desk->loader);
    if (desk->lens.measure != MEASURE_CPU)
        g_string_append_printf(out, "%s%s  ", measures[desk->lens.measure].name,
                               desk->lens.skips_idle ? " less idle" : "");
    if (desk->lens.folds_libraries)
        g_string_append(out, "folded  ");
    const char *const labels[][2] = {{"phase", selection.phase}, {"thread", selection.thread}};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        g_autofree char *valid = labels[i][1] ? g_utf8_make_valid(labels[i][1], -1) : NULL;
        if (valid) {
            g_string_append_printf(out, "%s ", labels[i][0]);
            text_append_fitted(out, valid, WIDEST_LABEL, TEXT_UTF8);
            g_string_append(out, "  ");
        }
    }
}

static void append_state(GString *out, const struct loader *loader, const struct model *whole) {
    struct selection selection = loader_selection(loader);
    struct window window = loader_window(loader);
    if (selection.from || selection.to)
        g_string_append_printf(out, "window %s to %s of ",
                               words_for_time(MIN(window.from, whole->end)).text,
                               words_for_time(MIN(window.to, whole->end)).text);
    g_string_append(out, words_for_time(whole->end).text);
    if (loader_follows(loader))
        g_string_append(out, "  following");
    else if (whole->incomplete > 0)
        g_string_append(out, "  incomplete");
    if (loader_has_only_sketch(loader))
        g_string_append(out, "  reading spans and history");
    if (loader_progress(loader) >= 0 && (!loader_model(loader) || loader_has_only_sketch(loader)))
        g_string_append_printf(out, "  %.0f%%", 100 * loader_progress(loader));
}

void draw_title(struct area area, const struct desk *desk) {
    const struct model *whole = loader_whole(desk->loader);
    g_autoptr(GString) name = g_string_new(" jitview  ");
    g_autoptr(GString) state = g_string_new(" ");
    append_names(name, desk->options->traces);
    if (desk->options->baselines)
        append_names(g_string_append(name, " against "), desk->options->baselines);
    if (whole && whole->vm)
        g_string_append_printf(name, "  %s", whole->vm);
    append_narrowing(state, desk);
    if (whole)
        append_state(state, desk->loader, whole);
    struct pen pen = pen_in(area, 0);
    pen.right = MAX(pen.right - text_columns(state->str) - 1, 0);
    pen_finish(&pen, INK_HEADING | INK_REVERSE, name->str);
    pen.right = area.width;
    pen_printf(&pen, INK_ACCENT | INK_REVERSE, "%s ", state->str);
}

static void draw_hints(struct pen *pen, enum context context, bool general) {
    for (const struct binding *binding = bindings; binding->help; binding++) {
        if (!binding->hint || !(binding->contexts & context) ||
            (binding->contexts == CONTEXT_ALL) != general)
            continue;
        const char *key = name_of_key(binding->keys[0]);
        if ((int)(strlen(key) + strlen(binding->hint)) + 1 > pen_room(pen))
            return;
        pen_write(pen, INK_HEADING, key);
        pen_printf(pen, INK_PLAIN, " %s  ", binding->hint);
    }
}

void draw_status(struct area area, const struct desk *desk, enum context context) {
    struct pen pen = pen_in(area, 0);
    if (desk->message->len > 0) {
        pen_printf(&pen, INK_FAIR | INK_BOLD, "%s", desk->message->str);
        return;
    }
    draw_hints(&pen, context, true);
    draw_hints(&pen, context, false);
}

void draw_prompt(struct area area, const char *prompt, const char *typed) {
    struct pen pen = pen_in(area, 0);
    g_autofree char *valid = g_utf8_make_valid(typed, -1);
    pen_write(&pen, INK_HEADING, prompt);
    pen_left(&pen, INK_PLAIN, valid, MIN(text_columns(valid), pen_room(&pen) - 1));
    pen_write(&pen, INK_REVERSE, " ");
}

void draw_progress(struct area area, const struct desk *desk) {
    double progress = loader_progress(desk->loader);
    area_take_top(&area, area.height / 2 - 1);
    area_take_left(&area, (area.width - PROGRESS_WIDTH - 8) / 2);
    struct pen pen = pen_in(area, 0);
    if (loader_problem(desk->loader) || progress < 0) {
        pen_printf(&pen, INK_PLAIN, "Waiting for %s",
                   loader_whole(desk->loader) ? "the window's mark" : "the trace");
        g_autofree char *problem =
            g_utf8_make_valid(loader_problem(desk->loader) ? loader_problem(desk->loader) : "", -1);
        area_take_top(&area, 1);
        area_write_wrapped(&area, INK_FAIR, problem, 3);
        return;
    }
    int done = (int)(progress * PROGRESS_WIDTH);
    pen_write(&pen, INK_PLAIN,
              loader_whole(desk->loader) && !loader_has_only_sketch(desk->loader)
                  ? "Computing the window"
                  : "Loading");
    pen = pen_in(area, 1);
    pen_repeat(&pen, INK_ACCENT, glyph(GLYPH_FULL), done);
    pen_repeat(&pen, INK_DIM, glyph(GLYPH_RULE), PROGRESS_WIDTH - done);
    pen_printf(&pen, INK_PLAIN, " %3.0f%%", 100 * progress);
}
