/* V8 logs some things each time that a line of the program runs. Past an allowance, such a kind of
 * line is switched off for the rest of the process. Lines are counted from how much the log grows,
 * and from what its last few kilobytes hold. */
#include <string.h>
#include <unistd.h>

#include "viewer/vms/v8/companion/companion.h"

/* A line costs V8 3 to 6 microseconds, so 10 a millisecond are about 5% of the thread's time. The
 * bursts are what a large program needs as it loads. */
static const struct {
    const char *mark;
    double burst;
    double per_millisecond;
    const char *flag;
    const char *notice;
} allowances[BUDGETED_KINDS] = {
    {"\nmap,Normalize", 1500, 3, "--no-log-maps",
     "V8 stopped logging shapes part-way, because the program makes so many dictionaries."},
    {"\nmap", 100000, 10, "--no-log-maps",
     "V8 stopped logging shapes part-way, because the program makes so many."},
    {"IC,0x", 60000, 10, "--no-log-ic",
     "V8 stopped logging inline caches part-way, because they miss so often."},
};

static atomic_bool is_off[BUDGETED_KINDS]; /* V8's flags are the whole process's */

static int count_marks(const char *text, size_t size, const char *mark) {
    int count = 0;
    for (const char *at = text; (at = memmem(at, size - (size_t)(at - text), mark, strlen(mark)));
         at++)
        count++;
    return count;
}

void budget_check(struct budget *budget, const struct watched *watched, uint64_t cpu) {
    char tail[4096];
    off_t end = lseek(watched->log, 0, SEEK_CUR);
    uint64_t growth = (uint64_t)end - budget->offset;
    double milliseconds = (double)(cpu - budget->cpu) / MILLISECOND;
    bool is_read = budget->offset > 0 && growth >= sizeof tail &&
                   pread(watched->log, tail, sizeof tail, end - (off_t)sizeof tail) == sizeof tail;
    budget->offset = (uint64_t)end;
    budget->cpu = cpu;
    for (int i = 0; i < BUDGETED_KINDS; i++) {
        double lines = budget->lines[i] - milliseconds * allowances[i].per_millisecond;
        if (is_read)
            lines +=
                count_marks(tail, sizeof tail, allowances[i].mark) * (double)growth / sizeof tail;
        budget->lines[i] = lines > 0 ? lines : 0;
        if (lines > allowances[i].burst && !atomic_exchange(&is_off[i], true)) {
            set_v8_flags(allowances[i].flag);
            write_notice(watched, allowances[i].notice);
        }
    }
}
