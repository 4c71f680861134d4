/* Puts a finished trace where it was asked for. */
#ifndef VIEWER_IMPORT_DESTINATION_H
#define VIEWER_IMPORT_DESTINATION_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* All return false with errno set. */
bool copy_bytes(FILE *from, uint64_t offset, uint64_t size, FILE *to);

/* A file is replaced whole or not at all. A pipe, a device or "-" is written to. */
bool destination_write(const char *path, FILE *trace, uint64_t size);

/* Whether it could be written now, to be asked before long work. It changes nothing. */
bool destination_check(const char *path);

#endif
