#include "viewer/base/quantity.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct words words_for_count(uint64_t count, bool grouped) {
    char reversed[sizeof(struct words)];
    size_t size = 0;
    do {
        if (grouped && size % 4 == 3)
            reversed[size++] = ',';
        reversed[size++] = (char)('0' + count % 10);
        count /= 10;
    } while (count > 0);
    struct words words = {""};
    for (size_t i = 0; i < size; i++)
        words.text[i] = reversed[size - 1 - i];
    return words;
}

static struct words scaled(uint64_t number, double step, const char *const *units) {
    double shown = (double)number;
    for (; shown >= step - 0.5 && units[1]; units++)
        shown /= step;
    struct words words;
    int decimals = shown == (double)number || shown >= 99.95 ? 0 : shown >= 9.995 ? 1 : 2;
    snprintf(words.text, sizeof words.text, "%.*f%s", decimals, shown, *units);
    return words;
}

struct words words_for_time(uint64_t nanoseconds) {
    return scaled(nanoseconds, 1000, (const char *[]){"ns", "us", "ms", "s", NULL});
}

struct words words_for_bytes(uint64_t bytes) {
    return scaled(bytes, 1024, (const char *[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}

struct words words_for_moment(uint64_t nanoseconds, uint64_t step) {
    struct words words;
    int size = snprintf(words.text, sizeof words.text, "%" G_GUINT64_FORMAT ".%09" G_GUINT64_FORMAT,
                        nanoseconds / 1000000000, nanoseconds % 1000000000);
    for (int dropped = 0; step >= 10 && dropped < 8; dropped++, step /= 10)
        size--;
    g_strlcpy(words.text + size, "s", sizeof words.text - (size_t)size);
    return words;
}

double typerate_of(uint64_t fast, uint64_t slow) {
    unsigned __int128 tenths = (unsigned __int128)fast * 1000 / ((unsigned __int128)fast + slow);
    return (double)tenths / 10;
}

static const struct {
    const char *name;
    enum quantity_unit unit;
    double factor;
} suffixes[] = {
    {"", QUANTITY_PLAIN, 1},         {"%", QUANTITY_PERCENT, 1},
    {"ns", QUANTITY_TIME, 1},        {"us", QUANTITY_TIME, 1e3},
    {"\u00b5s", QUANTITY_TIME, 1e3}, {"ms", QUANTITY_TIME, 1e6},
    {"s", QUANTITY_TIME, 1e9},       {"min", QUANTITY_TIME, 6e10},
    {"B", QUANTITY_BYTES, 1},        {"kB", QUANTITY_BYTES, 1e3},
    {"MB", QUANTITY_BYTES, 1e6},     {"GB", QUANTITY_BYTES, 1e9},
    {"KiB", QUANTITY_BYTES, 0x1p10}, {"MiB", QUANTITY_BYTES, 0x1p20},
    {"GiB", QUANTITY_BYTES, 0x1p30},
};

/* A long double holds every 64-bit integer exactly. jitview never sets LC_NUMERIC. */
bool quantity_parse(const char *text, long double *number, enum quantity_unit *unit) {
    char *end = NULL;
    *number = strtold(text, &end);
    if (end == text || !isfinite(*number))
        return false;
    end += strspn(end, " \t");
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        if (g_ascii_strcasecmp(end, suffixes[i].name) == 0) {
            *unit = suffixes[i].unit;
            if (suffixes[i].factor > 1)
                *number = roundl(*number * suffixes[i].factor);
            return true;
        }
    }
    return false;
}

bool time_parse(const char *text, uint64_t *nanoseconds) {
    long double number = 0;
    enum quantity_unit unit = QUANTITY_PLAIN;
    if (!quantity_parse(text, &number, &unit) || number < 0 || number > 0x1p63 ||
        (unit != QUANTITY_TIME && number != 0))
        return false;
    *nanoseconds = (uint64_t)number;
    return true;
}
