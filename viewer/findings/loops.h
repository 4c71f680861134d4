/* Samples show where time went, but not how often a line ran. Whether a line is in a loop is read
 * from its source, by indentation and by the words that most languages share. */
#ifndef VIEWER_FINDINGS_LOOPS_H
#define VIEWER_FINDINGS_LOOPS_H

#include "viewer/findings/finding.h"

/* Whether the line holds a loop such as `[f(x) for x in xs]`. */
bool is_comprehension(struct finder *finder, const struct site *site);

/* Whether the innermost loop around a frame's line goes through a collection or a range, and each
 * turn makes the frame's call. A `while` loop is none such: each turn decides whether there is
 * another. `callee` is the next frame inwards, or NULL. False if the source cannot be had. */
bool calls_once_for_each_item(struct finder *finder, const struct site *site,
                              const struct site *callee);

/* Whether the line reads from a loop's item that the turn has not used before, as in `for child in
 * children: child.communicate()`. Such a turn asks for nothing: its work was started earlier. */
bool only_reads_its_item(struct finder *finder, const struct site *site);

/* Whether the line's method calls fork on it, or above it with no loop that starts in between. */
bool follows_a_fork(struct finder *finder, const struct site *site);

/* Whether `inner` is written inside the block that the line of `outer` opens, or on that line. */
bool is_written_inside(struct finder *finder, const struct site *inner, const struct site *outer);

/* Whether the source shows that the user's innermost line in a sample is reached only once: from
 * the top of a file, through the user's own calls, none of them in a loop. */
bool is_reached_once(struct finder *finder, const struct cell *sample);

/* Whether a line may hold a loop of its own, or a function that is called again and again. */
bool may_loop_by_itself(struct finder *finder, const struct site *site);

#endif
