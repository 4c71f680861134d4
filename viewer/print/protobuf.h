/* Writes the fields of a Protocol Buffers message. */
#ifndef VIEWER_PRINT_PROTOBUF_H
#define VIEWER_PRINT_PROTOBUF_H

#include <glib.h>
#include <stdint.h>

/* One number of a packed list, which is then written as bytes. */
void protobuf_append_varint(GString *list, uint64_t number);

void protobuf_add_number(GString *message, unsigned field, uint64_t number);
void protobuf_add_bytes(GString *message, unsigned field, const char *bytes, size_t size);

/* Adds a message or a packed list, and empties it for the next. */
void protobuf_add_part(GString *message, unsigned field, GString *part);

#endif
