#include "viewer/vms/v8/fields.h"

struct trace_text take_field(struct trace_text *rest) {
    const char *comma = memchr(rest->data, ',', rest->size);
    struct trace_text field = {rest->data, comma ? (size_t)(comma - rest->data) : rest->size};
    *rest = text_after(*rest, field.size + (comma != NULL));
    return field;
}

bool take_digits(struct trace_text *rest, uint64_t *number) {
    size_t size = 0;
    uint64_t value = 0;
    for (; size < MIN(rest->size, 18) && rest->data[size] >= '0' && rest->data[size] <= '9'; size++)
        value = 10 * value + (uint64_t)(rest->data[size] - '0');
    *number = value;
    *rest = text_after(*rest, size);
    return size > 0;
}

/* One more than each digit's value. */
static const unsigned char hex_digits[256] = {
    ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['a'] = 11,
    12,        13, 14, 15, 16, ['A'] = 11, 12, 13, 14, 15, 16};

static size_t read_hex(const char *digits, size_t most, uint64_t *number) {
    size_t size = 0;
    uint64_t value = 0;
    for (; size < most && hex_digits[(unsigned char)digits[size]]; size++)
        value = value << 4 | (uint64_t)(hex_digits[(unsigned char)digits[size]] - 1);
    *number = value;
    return size;
}

bool take_hex(struct trace_text *rest, uint64_t *address) {
    if (!starts_with(*rest, "0x"))
        return false;
    size_t size = read_hex(rest->data + 2, MIN(rest->size - 2, 16), address);
    *rest = text_after(*rest, size + 2);
    return size > 0;
}

/* A field that is more than a number is taken all the same, and refused. */
static bool end_field(struct trace_text *rest, bool is_number) {
    if (rest->size > 0 && rest->data[0] == ',') {
        *rest = text_after(*rest, 1);
        return is_number;
    }
    return take_field(rest).size == 0 && is_number;
}

bool take_decimal(struct trace_text *rest, uint64_t *number) {
    return end_field(rest, take_digits(rest, number));
}

bool take_address(struct trace_text *rest, uint64_t *address) {
    return end_field(rest, take_hex(rest, address));
}

bool take_numbers(struct trace_text *rest, uint64_t *numbers, int count) {
    for (int i = 0; i < count; i++)
        if (!take_address(rest, &numbers[i]))
            return false;
    return true;
}

/* Takes the escape at the start of `text`, and returns the UTF-16 unit that it stands for. */
static gunichar take_escape(struct trace_text *text) {
    char letter = (char)(text->size > 1 ? text->data[1] : '\0');
    size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : 0;
    uint64_t unit = 0;
    if (digits > 0 && text->size >= digits + 2 &&
        read_hex(text->data + 2, digits, &unit) == digits) {
        *text = text_after(*text, digits + 2);
        return (gunichar)unit;
    }
    *text = text_after(*text, letter == 'n' || letter == '\\' ? 2 : 1);
    return letter == 'n' ? '\n' : '\\';
}

void append_unescaped(GString *out, struct trace_text text) {
    size_t used = out->len;
    g_string_set_size(out, used + text.size); /* no escape is shorter than its UTF-8 */
    while (text.size > 0) {
        const char *escape = memchr(text.data, '\\', text.size);
        size_t plain = escape ? (size_t)(escape - text.data) : text.size;
        memcpy(out->str + used, text.data, plain);
        used += plain;
        text = text_after(text, plain);
        if (!escape)
            break;
        gunichar unit = take_escape(&text);
        struct trace_text next = text;
        gunichar low = unit >> 10 == 0x36 && starts_with(next, "\\u") ? take_escape(&next) : 0;
        if (low >> 10 == 0x37) {
            unit = 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
            text = next;
        }
        if (unit < 0x80)
            out->str[used++] = (char)(unit ? unit : ' ');
        else
            used += (size_t)g_unichar_to_utf8(unit >> 11 == 0x1b ? 0xfffd : unit, out->str + used);
    }
    g_string_truncate(out, used);
}

char *unescaped(struct trace_text text) {
    text.size = MIN(text.size, TRACE_MAX_NAME);
    GString *out = g_string_sized_new(text.size);
    append_unescaped(out, text);
    return g_string_free(out, false);
}
