/* Times, sizes and rates, to and from words. Nothing here depends on the locale. */
#ifndef VIEWER_BASE_QUANTITY_H
#define VIEWER_BASE_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>

/* Returned by value, so that `words_for_time(t).text` can be an argument. */
struct words {
    char text[40];
};

struct words words_for_count(uint64_t count, bool grouped);
struct words words_for_time(uint64_t nanoseconds);
struct words words_for_bytes(uint64_t bytes);

/* A moment, with as many decimals of a second as it takes to tell moments `step` apart. */
struct words words_for_moment(uint64_t nanoseconds, uint64_t step);

/* The nearest count to a number that is not negative. It saturates. */
static inline uint64_t count_of_real(double real) {
    return real < 0x1p64 ? (uint64_t)(real + 0.5) : UINT64_MAX;
}

/* 100 * fast / (fast + slow), rounded down to one decimal. Not for a count of 0. */
double typerate_of(uint64_t fast, uint64_t slow);

enum quantity_unit { QUANTITY_PLAIN, QUANTITY_TIME, QUANTITY_BYTES, QUANTITY_PERCENT };

/* Reads "12", "-1.5", "10 ms", "2MiB" or "95%". Times come out in nanoseconds. */
bool quantity_parse(const char *text, long double *number, enum quantity_unit *unit);

/* A time that is not negative, with its unit unless it is 0. */
bool time_parse(const char *text, uint64_t *nanoseconds);

#endif
