#ifndef VIEWER_COMPARE_SIDE_H
#define VIEWER_COMPARE_SIDE_H

/* The two runs of a comparison. */
enum side { OLD, NEW, SIDES };

#endif
