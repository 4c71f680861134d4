#include "viewer/base/arena.h"

enum { BLOCK_BYTES = 256 * 1024, ALIGNMENT = 8 };

void *arena_allocate(struct arena *arena, size_t size) {
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > arena->left || !arena->next) {
        arena->left = MAX(size, arena->blocks ? BLOCK_BYTES : BLOCK_BYTES / 32);
        arena->next = g_malloc0(arena->left);
        arena->blocks = g_slist_prepend(arena->blocks, arena->next);
    }
    arena->left -= size;
    arena->next += size;
    return arena->next - size;
}

char *arena_copy(struct arena *arena, const char *text, size_t size) {
    return memcpy(arena_allocate(arena, size + 1), text, size);
}

char *arena_take(struct arena *arena, GString *string) {
    char *copy = arena_copy(arena, string->str, string->len);
    g_string_free(string, TRUE);
    return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...) {
    GString *string = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(string, format, arguments);
    va_end(arguments);
    return arena_take(arena, string);
}

void arena_adopt(struct arena *arena, struct arena *other) {
    arena->blocks = g_slist_concat(other->blocks, arena->blocks);
    *other = (struct arena){0};
}

void arena_clear(struct arena *arena) {
    g_slist_free_full(arena->blocks, g_free);
    *arena = (struct arena){0};
}
