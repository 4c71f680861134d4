/* Works out which abort, stitch or flush a sample outside compiled code is due to.
 *
 * A trace starts at a loop or at a function, whose lines are its region. While the latest attempt
 * to compile some path through a region has failed, time in the interpreter there, and in what it
 * calls, is blamed on that failure. */
#ifndef LUAJIT_BLAME_H
#define LUAJIT_BLAME_H

#include "recorder/vms/luajit/functions.h"

/* The region of a trace that starts at `pc` of the function, which is at that index of the Lua
 * stack. */
struct region *blame_region(struct function *function, lua_State *state, int index, int pc);

/* `path` is any number that is the same for each attempt at one path through the region. */
void blame_abort(struct region *region, uint64_t path, struct position position,
                 const char *reason);
void blame_success(struct region *region, uint64_t path);

struct frame {
    struct function *function;
    uint32_t line;
};

void blame_stitch(const struct region *region, struct frame caller, const char *callee);
void blame_flush(void);

/* Counts these samples as misses at the first frame, the innermost, if something is to blame. */
void blame_samples(const struct frame *frames, size_t depth, bool is_compiling, uint64_t count);

/* The VM calls back after C code has returned, and so often from the next line. This gives the line
 * of the call, if a trace was stitched there. */
uint32_t blame_line_of_call(struct frame frame);

/* For samples in C code that was called at that line. */
void blame_call(struct frame frame, uint64_t count);

#endif
