/* The records that the companion adds to V8's log.
 *
 * Each is one write of RECORD_MARK, its fields and a line end. It may land in the middle of one of
 * V8's lines, so a reader cuts the records out first. Numbers are hexadecimal. Times are
 * nanoseconds of CLOCK_MONOTONIC. Frames are innermost first, and an interpreted one is its
 * bytecode's address.
 *
 *   module,BIAS,START,END,PATH
 *   sample,TIME,CPU,TICKED_CPU,IS_COLLECTING,TOP_OF_STACK,ADDRESS{,FRAME}
 *   wait,TIME,NANOSECONDS,enum blocking{,FRAME}
 *   usage,TIME{,each enum usage}
 *   gc,START,END,IS_MAJOR,BYTES_BEFORE,BYTES_AFTER
 *   stall,START,END,HAD_OTHER_WORK,EVENTS_HELD_UP,WAITED_FOR_A_CORE
 *   notice,TEXT
 *   end
 *   heap,DEPTH,BYTES,SCRIPT,LINE,COLUMN,URL,NAME      from preload.js: a tree of calls, in preorder
 *
 * In a sample, CPU is the thread's exact clock and TICKED_CPU the one that counts the kernel's
 * ticks. The first leaves out the handler's time. */
#ifndef VIEWER_VMS_V8_COMPANION_RECORDS_H
#define VIEWER_VMS_V8_COMPANION_RECORDS_H

enum { RECORD_MARK = 0x1e, MOST_FRAMES = 320, SHORTEST_STALL_NS = 50 * 1000 * 1000 };

enum blocking { BLOCKED_IN_IO, BLOCKED_IN_SLEEP, BLOCKED_IN_FUTEX };

/* Times are running totals. The first two are the whole process's. */
enum usage {
    USAGE_PROCESS_CPU,
    USAGE_HELPERS_CPU, /* of threads that are neither ours nor running a program */
    USAGE_IS_MAIN,
    USAGE_OWN_CPU,
    USAGE_LOOP_IDLE,
    USAGE_RUN_QUEUE,
    USAGES
};

#endif
