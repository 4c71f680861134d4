#include "viewer/table/value.h"

#include <math.h>
#include <stdio.h>

#include "viewer/base/order.h"

static bool is_real(struct value value) {
    return value.type >= VALUE_PERCENT;
}

long double value_number(struct value value) {
    if (is_real(value))
        return value.real;
    if (value.type < VALUE_BOOLEAN)
        return 0;
    return value.negative ? -(long double)value.magnitude : (long double)value.magnitude;
}

static int family_of(struct value value) {
    return value.type == VALUE_NULL ? 2 : value.type == VALUE_TEXT;
}

int value_compare(struct value left, struct value right) {
    if (family_of(left) != family_of(right))
        return COMPARE(family_of(left), family_of(right));
    if (left.type == VALUE_TEXT)
        return strcmp(left.text, right.text);
    return COMPARE(value_number(left), value_number(right));
}

struct value value_change(struct value old, struct value new) {
    if (!value_is_number(old) || !value_is_number(new))
        return NO_VALUE;
    long double change = value_number(new) - value_number(old);
    /* Rounded, so that 18.9 - 20.1 is the -1.2 that a check would name. */
    if (is_real(new))
        return (struct value){.real = round((double)change * 1e9) / 1e9 + 0.0, .type = new.type};
    return (struct value){.magnitude = (uint64_t)fminl(fabsl(change), UINT64_MAX),
                          .type = new.type,
                          .negative = change < 0};
}

struct value value_ratio(struct value old, struct value new) {
    if (!value_is_number(old) || !value_is_number(new))
        return NO_VALUE;
    double ratio = value_number(new) == 0 ? 1 : INFINITY;
    if (value_number(old) != 0)
        ratio = (double)(value_number(new) / value_number(old)) + 0.0;
    return (struct value){.real = ratio, .type = VALUE_REAL};
}

static struct words words_for_real(struct value value, unsigned style) {
    struct words words;
    double size = fabs(value.real);
    if (style & STYLE_EXACT) {
        snprintf(words.text, sizeof words.text, "%.12g", size);
        if (!strpbrk(words.text, ".e"))
            g_strlcat(words.text, ".0", sizeof words.text);
    } else if (value.type == VALUE_PERCENT && value.real > 0 && size < 0.05 &&
               !(style & STYLE_SIGNED)) {
        g_strlcpy(words.text, "<0.1%", sizeof words.text);
    } else if (value.type == VALUE_PERCENT) { /* only the whole rounds to 100% */
        snprintf(words.text, sizeof words.text, "%.1f%%", size < 100 ? fmin(size, 99.9) : size);
    } else {
        snprintf(words.text, sizeof words.text, "%.3f", size);
    }
    return words;
}

static struct words words_for_magnitude(struct value value, unsigned style) {
    if (is_real(value))
        return words_for_real(value, style);
    if (style & STYLE_EXACT || value.type == VALUE_COUNT)
        return words_for_count(value.magnitude, style & STYLE_GROUPED);
    return value.type == VALUE_TIME ? words_for_time(value.magnitude)
                                    : words_for_bytes(value.magnitude);
}

const char *value_words(struct value value, unsigned style, struct words *buffer) {
    if (value.type == VALUE_NULL)
        return style & STYLE_EXACT ? "" : "-";
    if (value.type == VALUE_TEXT)
        return value.text;
    if (value.type == VALUE_BOOLEAN && style & STYLE_EXACT)
        return value.magnitude ? "true" : "false";
    if (value.type == VALUE_BOOLEAN)
        return value.magnitude ? "yes" : "no";
    if (is_real(value) && isinf(value.real))
        return "new";
    long double number = value_number(value);
    size_t has_sign = number < 0 || (number > 0 && style & STYLE_SIGNED);
    buffer->text[0] = number < 0 ? '-' : '+';
    g_strlcpy(buffer->text + has_sign, words_for_magnitude(value, style).text,
              sizeof buffer->text - has_sign);
    return buffer->text;
}
