/* Many small things that are freed together. Zero an arena to start. */
#ifndef VIEWER_BASE_ARENA_H
#define VIEWER_BASE_ARENA_H

#include <glib.h>

struct arena {
    GSList *blocks;
    char *next;
    size_t left;
};

/* Zeroed, and aligned for pointers and 64-bit numbers. */
void *arena_allocate(struct arena *arena, size_t size);
char *arena_copy(struct arena *arena, const char *text, size_t size);
char *arena_printf(struct arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Copies the string's text, and frees the string. */
char *arena_take(struct arena *arena, GString *string);

/* Takes over all that `other` holds. */
void arena_adopt(struct arena *arena, struct arena *other);

void arena_clear(struct arena *arena);

#endif
