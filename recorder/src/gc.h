/* Collections, and the pause figures that a VM can ask for while it runs. */
#ifndef RECORDER_GC_H
#define RECORDER_GC_H

/* In a forked child, whose figures start from 0. */
void gc_forget(void);

#endif
