#include "viewer/tui/pen.h"

#include <curses.h>
#include <langinfo.h>

#include "viewer/base/text.h"

static enum text_charset charset;
static bool has_colour;
static GString *scratch;

struct area whole_screen(void) {
    return (struct area){0, 0, COLS, LINES};
}

bool area_holds(struct area area, int x, int y) {
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

struct area area_take_top(struct area *area, int height) {
    struct area part = *area;
    part.height = MAX(MIN(height, area->height), 0);
    area->y += part.height;
    area->height -= part.height;
    return part;
}

struct area area_take_bottom(struct area *area, int height) {
    struct area part = *area;
    *area = area_take_top(&part, part.height - height);
    return part;
}

struct area area_take_left(struct area *area, int width) {
    struct area part = *area;
    part.width = MAX(MIN(width, area->width), 0);
    area->x += part.width;
    area->width -= part.width;
    return part;
}

/* The 256-colour shades are middle tones, which can be read on white and on black. */
void pen_prepare(void) {
    static const short colours[][2] = {[INK_GOOD] = {COLOR_GREEN, 34},
                                       [INK_FAIR] = {COLOR_YELLOW, 172},
                                       [INK_BAD] = {COLOR_RED, 196},
                                       [INK_ACCENT] = {COLOR_CYAN, 32},
                                       [INK_FIRST_PHASE] = {COLOR_CYAN, 37},
                                       {COLOR_MAGENTA, 134},
                                       {COLOR_GREEN, 71},
                                       {COLOR_BLUE, 68},
                                       {COLOR_YELLOW, 136},
                                       {COLOR_RED, 168},
                                       [INK_WAIT] = {COLOR_WHITE, 102},
                                       [INK_WAIT_FOR_INPUT] = {COLOR_BLUE, 63},
                                       [INK_WAIT_IN_QUEUE] = {COLOR_MAGENTA, 205}};
    const char *no_colour = g_getenv("NO_COLOR");
    charset = strcmp(nl_langinfo(CODESET), "UTF-8") == 0 ? TEXT_UTF8 : TEXT_ASCII;
    scratch = g_string_new(NULL);
    has_colour = !(no_colour && *no_colour) && has_colors() && start_color() == OK &&
                 use_default_colors() == OK;
    for (short ink = 1; has_colour && ink < (short)G_N_ELEMENTS(colours); ink++)
        init_pair(ink, colours[ink][COLORS >= 256], -1);
}

unsigned ink_for_typerate(double typerate) {
    return typerate >= 99 ? INK_GOOD : typerate >= 90 ? INK_FAIR : INK_BAD | INK_BOLD;
}

unsigned ink_for_phase(uint32_t index) {
    return INK_FIRST_PHASE + index % PHASE_INKS;
}

const char *glyph(enum glyph which) {
    static const char *const glyphs[][2] = {
        [GLYPH_FOLDED] = {"▸", "+"},  [GLYPH_UNFOLDED] = {"▾", "-"}, [GLYPH_RISING] = {"▲", "^"},
        [GLYPH_FALLING] = {"▼", "v"}, [GLYPH_RULE] = {"─", "-"},     [GLYPH_UPRIGHT] = {"│", "|"},
        [GLYPH_EDGE] = {"▏", "|"},    [GLYPH_FULL] = {"■", "#"},     [GLYPH_SLOW] = {"×", "x"},
        [GLYPH_MARK] = {"◆", "*"},    [GLYPH_CURSOR] = {"▼", "v"},   [GLYPH_RANGE] = {"━", "="},
        [GLYPH_TICK] = {"┬", "+"},
    };
    return glyphs[which][charset];
}

/* The tallest glyph is not a full block, or the charts of neighbouring rows would run together. */
const char *glyph_for_height(double fraction) {
    static const char *const glyphs[][7] = {{"▁", "▂", "▃", "▄", "▅", "▆", "▇"},
                                            {"_", ".", "-", "=", "+", "*", "#"}};
    return glyphs[charset][fraction > 0 ? (int)(MIN(fraction, 1) * 6 + 0.5) : 0];
}

const char *glyph_for_density(double fraction) {
    static const char *const glyphs[][4] = {{"│", "░", "▒", "▓"}, {"|", ":", "%", "#"}};
    return glyphs[charset][fraction < 0.1 ? 0 : fraction < 0.4 ? 1 : fraction < 0.75 ? 2 : 3];
}

struct pen pen_in(struct area area, int line) {
    bool inside = line >= 0 && line < area.height;
    return (struct pen){area.x, area.y + line, area.x + (inside ? area.width : 0), false};
}

int text_columns(const char *text) {
    return (int)text_append_safe(g_string_truncate(scratch, 0), text, charset);
}

static attr_t attributes_of(unsigned ink) {
    return (has_colour ? (attr_t)COLOR_PAIR(ink & INK_COLOUR) : 0) | (ink & INK_BOLD ? A_BOLD : 0) |
           (ink & INK_DIM ? A_DIM : 0) | (ink & INK_REVERSE ? A_REVERSE : 0) |
           (ink & INK_UNDERLINE ? A_UNDERLINE : 0);
}

static void put_safe(struct pen *pen, unsigned ink, const char *text) {
    const char *end = text;
    int width = 0;
    for (; *end && width + text_character_width(g_utf8_get_char(end)) <= pen_room(pen);
         end = g_utf8_next_char(end))
        width += text_character_width(g_utf8_get_char(end));
    if (width > 0) {
        attrset(attributes_of(pen->selected ? INK_REVERSE | (ink & INK_BOLD) : ink));
        mvaddnstr(pen->y, pen->x, text, (int)(end - text));
    }
    pen->x = *end ? MAX(pen->right, pen->x) : pen->x + width;
}

void pen_write(struct pen *pen, unsigned ink, const char *text) {
    if (pen_room(pen) > 0) {
        text_columns(text);
        put_safe(pen, ink, scratch->str);
    }
}

void pen_printf(struct pen *pen, unsigned ink, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    pen_write(pen, ink, valid);
}

void pen_repeat(struct pen *pen, unsigned ink, const char *text, int count) {
    g_string_truncate(scratch, 0);
    for (count = MIN(count, pen_room(pen)); count > 0; count--)
        g_string_append(scratch, text);
    put_safe(pen, ink, scratch->str);
}

void pen_finish(struct pen *pen, unsigned ink, const char *text) {
    int dots = text_columns(text) > pen_room(pen) ? MIN(pen_room(pen), 2) : 0;
    pen->right -= dots;
    pen_write(pen, ink, text);
    pen_repeat(pen, ink, " ", pen_room(pen));
    pen->right += dots;
    pen_repeat(pen, ink, ".", dots);
}

static void put_fitted(struct pen *pen, unsigned ink, const char *text, int width, bool left) {
    g_autoptr(GString) fitted = g_string_new(NULL);
    width = MAX(width, 0);
    int padding = width - (int)text_append_fitted(fitted, text, (size_t)width, charset);
    pen_repeat(pen, ink, " ", left ? 0 : padding);
    put_safe(pen, ink, fitted->str);
    pen_repeat(pen, ink, " ", left ? padding : 0);
}

void pen_left(struct pen *pen, unsigned ink, const char *text, int width) {
    put_fitted(pen, ink, text, MIN(width, pen_room(pen)), true);
}

/* A number with digits cut off would be another number, so one that does not fit is left out. */
void pen_right(struct pen *pen, unsigned ink, const char *text, int width) {
    bool fits = width <= pen_room(pen) && text_columns(text) <= width;
    put_fitted(pen, ink, fits ? text : "", MIN(width, pen_room(pen)), false);
}

void pen_figure(struct pen *pen, unsigned ink, struct value value, int width) {
    struct words buffer;
    const char *words = value_words(value, STYLE_GROUPED, &buffer);
    if (value.type == VALUE_COUNT && text_columns(words) >= width) {
        g_ascii_formatd(buffer.text, sizeof buffer.text, "%.2e", (double)value_number(value));
        words = buffer.text;
    }
    pen_write(pen, ink, " ");
    pen_right(pen, ink, words, width - 1);
}

bool pen_has_colour(void) {
    return has_colour;
}

void pen_heading(struct pen *pen, const char *title) {
    pen_left(pen, INK_HEADING, title, text_columns(title));
    pen_write(pen, INK_PLAIN, " ");
    pen_repeat(pen, INK_DIM, glyph(GLYPH_RULE), pen_room(pen));
}

void area_write_wrapped(struct area *area, unsigned ink, const char *text, int most) {
    g_auto(GStrv) lines = text_wrap(text, (size_t)MAX(area->width, 1));
    for (int i = 0; lines[i] && i < most; i++) {
        struct pen pen = pen_in(area_take_top(area, 1), 0);
        pen_write(&pen, ink, lines[i]);
        if (i + 1 == most && lines[i + 1]) {
            pen.x = MAX(MIN(pen.x, pen.right - 3), area->x);
            pen_write(&pen, ink, "...");
        }
    }
}

void screen_begin(void) {
    erase();
}

void screen_show(void) {
    refresh();
}

void screen_repaint(void) {
    clearok(curscr, TRUE);
}
