#ifndef VIEWER_BASE_ORDER_H
#define VIEWER_BASE_ORDER_H

/* -1, 0 or 1, for a sort's comparison. */
#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

/* Binary search. Declares `index` as the first of `count` positions at which `is_before` is false,
 * or as `count`. `is_before` is an expression of `index`, and is true only up to some position. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its first argument */
#define FIND_FIRST(index, count, is_before)                                                        \
    unsigned index = 0;                                                                            \
    for (unsigned low_ = 0, high_ = (count); index = low_ + (high_ - low_) / 2, low_ < high_;)     \
    (is_before) ? (low_ = index + 1) : (high_ = index)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
