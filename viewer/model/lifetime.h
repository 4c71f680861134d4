/* Makes an empty model, and frees a model with all its parts. */
#ifndef VIEWER_MODEL_LIFETIME_H
#define VIEWER_MODEL_LIFETIME_H

#include "viewer/model/model.h"

struct model *model_new(unsigned needs, struct window window, const struct observer *observer);
void model_free(struct model *model);

#endif
