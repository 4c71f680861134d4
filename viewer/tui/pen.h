/* Draws text that is safe and clipped, in whatever colours and characters the terminal has. */
#ifndef VIEWER_TUI_PEN_H
#define VIEWER_TUI_PEN_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "viewer/table/value.h"

/* Sizes may be 0 or less, and then nothing is drawn. */
struct area {
    int x;
    int y;
    int width;
    int height;
};

struct area whole_screen(void);
bool area_holds(struct area area, int x, int y);

/* Cuts a part off, and returns it. */
struct area area_take_top(struct area *area, int height);
struct area area_take_bottom(struct area *area, int height);
struct area area_take_left(struct area *area, int width);

/* One colour, and any of the effects. */
enum ink {
    INK_PLAIN,
    INK_GOOD,
    INK_FAIR,
    INK_BAD,
    INK_ACCENT,
    INK_FIRST_PHASE,
    PHASE_INKS = 6,
    INK_WAIT = INK_FIRST_PHASE + PHASE_INKS,
    INK_WAIT_FOR_INPUT,
    INK_WAIT_IN_QUEUE,
    INK_COLOUR = 0xf,
    INK_BOLD = 1 << 4,
    INK_DIM = 1 << 5,
    INK_REVERSE = 1 << 6,
    INK_UNDERLINE = 1 << 7,
    INK_HEADING = INK_ACCENT | INK_BOLD,
};

unsigned ink_for_typerate(double typerate);
unsigned ink_for_phase(uint32_t index);

enum glyph {
    GLYPH_FOLDED,
    GLYPH_UNFOLDED,
    GLYPH_RISING,
    GLYPH_FALLING,
    GLYPH_RULE,
    GLYPH_UPRIGHT,
    GLYPH_EDGE,
    GLYPH_FULL,
    GLYPH_SLOW,
    GLYPH_MARK,
    GLYPH_CURSOR,
    GLYPH_RANGE,
    GLYPH_TICK,
};

const char *glyph(enum glyph which);

/* For a fraction from 0 to 1. Even 0 shows. */
const char *glyph_for_height(double fraction);
const char *glyph_for_density(double fraction);

/* Writes along one line, and stops at `right`. */
struct pen {
    int x;
    int y;
    int right;
    bool selected; /* draws a plain reversed bar, whatever the ink */
};

void pen_prepare(void);
struct pen pen_in(struct area area, int line);
int text_columns(const char *text);

static inline int pen_room(const struct pen *pen) {
    return MAX(pen->right - pen->x, 0);
}

void pen_write(struct pen *pen, unsigned ink, const char *text);
void pen_printf(struct pen *pen, unsigned ink, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Fills the rest of the line, and ends in ".." if the text needs more. */
void pen_finish(struct pen *pen, unsigned ink, const char *text);

void pen_repeat(struct pen *pen, unsigned ink, const char *text, int count);

/* Exactly `width` columns: padded, or shortened in the middle. */
void pen_left(struct pen *pen, unsigned ink, const char *text, int width);
void pen_right(struct pen *pen, unsigned ink, const char *text, int width);

/* As pen_right, with a space before it. A count that is too wide is written as 1.2e15. */
void pen_figure(struct pen *pen, unsigned ink, struct value value, int width);

bool pen_has_colour(void);

/* A heading, and a rule to the end of the line. */
void pen_heading(struct pen *pen, const char *title);

/* Takes the lines that the wrapped text needs, up to `most`, off the top of the area. */
void area_write_wrapped(struct area *area, unsigned ink, const char *text, int most);

void screen_begin(void);
void screen_show(void);
void screen_repaint(void);

#endif
