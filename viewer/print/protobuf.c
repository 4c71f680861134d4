#include "viewer/print/protobuf.h"

enum { WIRE_VARINT = 0, WIRE_BYTES = 2, WIRE_BITS = 3 };

void protobuf_append_varint(GString *list, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(list, (char)(number | 0x80));
    g_string_append_c(list, (char)number);
}

void protobuf_add_number(GString *message, unsigned field, uint64_t number) {
    protobuf_append_varint(message, field << WIRE_BITS | WIRE_VARINT);
    protobuf_append_varint(message, number);
}

void protobuf_add_bytes(GString *message, unsigned field, const char *bytes, size_t size) {
    protobuf_append_varint(message, field << WIRE_BITS | WIRE_BYTES);
    protobuf_append_varint(message, size);
    g_string_append_len(message, bytes, (gssize)size);
}

void protobuf_add_part(GString *message, unsigned field, GString *part) {
    protobuf_add_bytes(message, field, part->str, part->len);
    g_string_truncate(part, 0);
}
