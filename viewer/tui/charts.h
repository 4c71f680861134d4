/* Bars and sparklines, each one line high and exactly `width` wide. */
#ifndef VIEWER_TUI_CHARTS_H
#define VIEWER_TUI_CHARTS_H

#include "viewer/model/model.h"
#include "viewer/tui/pen.h"

/* `slow` is the part of the bar itself that stands for slow hits, or below 0 if it has no hits. */
void chart_bar(struct pen *pen, double fraction, double slow, int width);

/* Scales the values as plot_scale does, and returns the highest. NAN is blank. */
double chart_values(struct pen *pen, unsigned ink, double *values, int width);
double chart_tally(struct pen *pen, unsigned ink, const struct model *model,
                   const struct tally *tally, struct window window, int width);

/* The same, as high and as wide as the area. */
double chart_tall(struct area area, unsigned ink, double *values);

/* Height and colour both give the typerate. It is blank where nothing ran. */
void chart_typerate(struct pen *pen, const struct model *model, const struct tally *hits,
                    struct window window, int width);

/* Charts a site's typerate over time or, where it has no hits, its exits. */
void chart_site(struct pen *pen, const struct model *model, const struct site *site, int width);

unsigned ink_for_tier(enum trace_tier_kind kind);

/* Charts the tier's share of the samples over time. */
void chart_tier(struct pen *pen, const struct model *model, const struct tier *tier,
                struct window window, int width);

/* One lane of the timeline. The span that starts at `chosen` stands out. */
struct slot;
void chart_lane(struct pen *pen, const struct slot *slots, uint64_t step, int width,
                const struct span *chosen);

#endif
