/* The threads and phases in which samples were taken, and how --thread and --phase choose some. */
#ifndef VIEWER_MODEL_LABELS_H
#define VIEWER_MODEL_LABELS_H

#include "viewer/model/model.h"

/* NULL keeps all. A pattern that is the whole of some name means that name alone, so that worker-1
 * does not bring in worker-10. */
struct label_pattern {
    const char *text;
    bool is_whole_name;
};

struct narrowing {
    struct label_pattern phase;
    struct label_pattern thread;
};

const struct labels *labels_define(struct model *model, const struct trace_labels *defined);

/* `outline` supplies the names. The patterns are borrowed, and may be NULL. */
struct narrowing narrowing_for(const struct model *outline, const char *phase, const char *thread);

/* A sample is in a phase if it is in that or in any phase inside it. `labels` may be NULL. */
bool narrowing_keeps(const struct narrowing *narrowing, const struct labels *labels);

#endif
