/* Reads a file or a pipe that may be compressed with gzip, zstd or xz. */
#ifndef VIEWER_BASE_INPUT_H
#define VIEWER_BASE_INPUT_H

#include <glib.h>
#include <stdbool.h>

struct input;

/* Reads from the descriptor's position, and does not close it. */
struct input *input_new(int descriptor);
void input_free(struct input *input);

/* Returns 0 at the end, and after a failure. */
size_t input_read(struct input *input, char *bytes, size_t size);

/* Why reading stopped before the end, or NULL. */
const char *input_failure(const struct input *input);

bool input_is_compressed(const struct input *input);

/* For a regular file, of which only the start need be there yet. */
bool input_starts_compressed(int file);

/* For a reader that has to seek. If the regular file `file` is compressed, sets `plain` to a
 * nameless temporary file with its contents, and otherwise to -1. A file that is cut short or
 * damaged gives what came before, with a warning. `name` is for messages. */
bool input_expand(int file, const char *name, int *plain, GError **error);

#endif
