/* What a sample weighs.
 *
 * The time since the last sample adds up exactly, but is biased: a short burst between two sleeps
 * is seldom hit, so most of its time goes to whatever is sampled next. The sampling interval is
 * unbiased, but its sum strays from the clock. So a sample weighs its interval, plus a small part
 * of what earlier samples have left unweighed. That remainder has nothing to do with the present
 * stack, and so adds no bias. */
#ifndef RECORDER_WEIGHTS_H
#define RECORDER_WEIGHTS_H

#include "recorder/src/base/clock.h"

/* The times are readings of one exact clock, such as a thread's CPU time. */
struct scales {
    uint64_t start;
    _Atomic uint64_t weighed_to;
    uint64_t left_over; /* unweighed just after the last sample */
};

static inline void scales_start(struct scales *scales, uint64_t now) {
    scales->weighed_to = scales->start = now;
    scales->left_over = 0;
}

static inline uint64_t scales_since_last(const struct scales *scales, uint64_t now) {
    return less(now, scales->weighed_to + scales->left_over);
}

/* `interval` is what this sample stands for, and `grain` the usual gap between samples. The weights
 * never add up to more than the clock. A reserve of time is kept back, so that this limit seldom
 * cuts one down. What is unweighed when a thread ends is lost. So that reserve, the greatest
 * remainder and the number of samples that share it all start small, and grow with the clock. */
static inline uint64_t scales_weigh(const struct scales *scales, uint64_t now, uint64_t interval,
                                    uint64_t grain) {
    enum { RESERVE_GRAINS = 3, RESERVE_SHARE = 64, SPREAD_SHARE = 16, MOST_SPREAD = 16 };
    enum { MOST_GRAINS_LEFT = 10, LEFT_SHARE = 16 };
    uint64_t age = less(now, scales->start), unweighed = less(now, scales->weighed_to);
    uint64_t reserve = lesser(RESERVE_GRAINS * grain, age / RESERVE_SHARE);
    uint64_t spread = lesser(1 + age / grain / SPREAD_SHARE, MOST_SPREAD);
    uint64_t weight = less(interval + scales->left_over / spread, reserve / spread);
    uint64_t most_left = lesser(MOST_GRAINS_LEFT * grain, grain + age / LEFT_SHARE);
    return lesser(unweighed, greater(weight, less(unweighed, most_left)));
}

static inline void scales_take(struct scales *scales, uint64_t now, uint64_t weight) {
    scales->weighed_to += weight;
    scales->left_over = less(now, scales->weighed_to);
}

#endif
