/* Exits from traces, by site. An exit is known by its trace and its number in that trace. */
#ifndef LUAJIT_EXITS_H
#define LUAJIT_EXITS_H

#include "jitstat.h"

/* `start` is where the trace starts. */
void exits_count(int trace, int number, jitstat_site start);

/* Says where an exit leads, which LuaJIT tells only when it starts a side trace there. */
void exits_place(int trace, int number, jitstat_site site);

/* Records the exits that still wait for a place, at the starts of their traces. */
void exits_settle(void);

/* Drops those that wait, in a forked child, whose parent records them. */
void exits_disown(void);

/* Settles and forgets all exits, since the numbers of traces are about to be used again. */
void exits_forget(void);

#endif
