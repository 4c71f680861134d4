#ifndef VIEWER_BASE_ORDER_H
#define VIEWER_BASE_ORDER_H

/* -1, 0 or 1, for a sort's comparison. */
#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

#endif
