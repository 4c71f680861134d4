#include "viewer/import/pattern.h"

#include <stdarg.h>

enum { MILLION = 1000000 };

static void drop(struct trace_text *text, size_t size) {
    text->data += size;
    text->size -= size;
}

static bool starts_with_digit(const struct trace_text *text) {
    return text->size > 0 && text->data[0] >= '0' && text->data[0] <= '9';
}

static bool take_number(struct trace_text *text, uint64_t *number) {
    if (!starts_with_digit(text))
        return false;
    uint64_t value = 0;
    for (; starts_with_digit(text); drop(text, 1)) {
        value = 10 * value + (uint64_t)(text->data[0] - '0');
        if (value > PATTERN_MAX_NUMBER)
            return false;
    }
    *number = value;
    return true;
}

/* A VM that prints in its user's locale may write a comma for the point. None groups digits. */
static bool take_decimal(struct trace_text *text, uint64_t *millionths) {
    uint64_t value = 0;
    if (!take_number(text, &value) || value >= PATTERN_MAX_NUMBER / MILLION)
        return false;
    value *= MILLION;
    if (text->size > 0 && (text->data[0] == '.' || text->data[0] == ',')) {
        drop(text, 1);
        for (uint64_t place = MILLION / 10; starts_with_digit(text); place /= 10, drop(text, 1))
            value += place * (uint64_t)(text->data[0] - '0');
    }
    *millionths = value;
    return true;
}

static bool take_text(struct trace_text *text, const char *rest, struct trace_text *taken) {
    size_t literal = (size_t)(strchrnul(rest, '%') - rest);
    if (literal > text->size)
        return false;
    const char *end = rest[literal] == '\0' ? text->data + text->size - literal
                                            : memmem(text->data, text->size, rest, literal);
    if (!end)
        return false;
    size_t size = (size_t)(end - text->data);
    *taken = (struct trace_text){text->data, size};
    drop(text, size);
    return true;
}

static bool take_field(struct trace_text *text, const char *field, va_list *targets) {
    if (*field == 'u')
        return take_number(text, va_arg(*targets, uint64_t *));
    if (*field == 'f')
        return take_decimal(text, va_arg(*targets, uint64_t *));
    struct trace_text unused;
    return take_text(text, field + 1,
                     *field == 's' ? va_arg(*targets, struct trace_text *) : &unused);
}

bool match(struct trace_text text, const char *pattern, ...) {
    va_list targets;
    va_start(targets, pattern);
    bool fits = true;
    for (; fits && *pattern; pattern++) {
        if (*pattern == '%')
            fits = take_field(&text, ++pattern, &targets);
        else if (text.size > 0 && text.data[0] == *pattern)
            drop(&text, 1);
        else
            fits = false;
    }
    va_end(targets);
    return fits && text.size == 0;
}

size_t take_indent(struct trace_text *text) {
    size_t indent = 0;
    while (indent < text->size && (text->data[indent] == ' ' || text->data[indent] == '\t'))
        indent++;
    drop(text, indent);
    return indent;
}
