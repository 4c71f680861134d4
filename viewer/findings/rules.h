/* Runs the rules. */
#ifndef VIEWER_FINDINGS_RULES_H
#define VIEWER_FINDINGS_RULES_H

#include "viewer/findings/finding.h"

/* Of struct finding, greatest gain first. Their texts are in the arena. */
GPtrArray *find_all(const struct model *model, struct arena *arena, struct listings *listings);

#endif
