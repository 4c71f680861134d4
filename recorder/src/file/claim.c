/* A file belongs to this run if any of these holds:
 *   - it is locked, because its writer is still running;
 *   - JITSTAT_TAKEN names it, because this process descends from its writer;
 *   - it was written during this process's life, or by this process before an exec. This covers
 *     programs that are started with an environment of their own. */
#include "recorder/src/file/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "recorder/src/base/clock.h"
#include "recorder/src/base/process.h"
#include "recorder/src/base/state.h"
#include "recorder/src/file/trace_path.h"

#define TAKEN "JITSTAT_TAKEN"

enum { READER_WAIT_MS = 2000, MOST_NAMES = 1000 };

static char pattern[PATH_MAX];
static char path[PATH_MAX];

int claim_set_name(const char *requested) {
    return trace_path_absolute(pattern, requested) ? 0 : errno;
}

const char *claim_path(void) {
    return path;
}

static bool is_same_file(const struct stat *left, const struct stat *right) {
    return left->st_dev == right->st_dev && left->st_ino == right->st_ino;
}

static bool starts_with(struct trace_text start) {
    char bytes[64];
    return read_small_file(path, bytes, sizeof bytes) >= start.size &&
           memcmp(bytes, start.data, start.size) == 0;
}

/* Both times are rounded down by up to a grain, so a close call is settled by the process id. */
static bool is_of_this_run(const struct stat *file, struct trace_text own_header) {
    const char *taken = secure_getenv(TAKEN);
    struct stat named;
    if (file->st_size == 0)
        return false;
    if (taken && stat(taken, &named) == 0 && is_same_file(file, &named))
        return true;
    uint64_t born = process_start_unix();
    uint64_t written =
        (uint64_t)file->st_mtim.tv_sec * NS_PER_SECOND + (uint64_t)file->st_mtim.tv_nsec;
    if (born == 0 || written > clock_read(CLOCK_REALTIME))
        return false;
    return written > born + PROCESS_START_GRAIN ||
           (written + PROCESS_START_GRAIN >= born && starts_with(own_header));
}

/* A named pipe gets a moment for its reader to arrive. */
static int open_path(struct descriptor *file, int flags) {
    for (int waited = 0; !descriptor_open(file, path, O_WRONLY | flags); waited += 10) {
        if ((errno != ENXIO && errno != EINTR) || waited >= READER_WAIT_MS)
            return errno;
        poll(NULL, 0, 10);
    }
    return 0;
}

/* EEXIST means that another name should be tried. */
static int take_over(const struct descriptor *file, enum claimant claimant,
                     struct trace_text own_header) {
    bool is_regular = S_ISREG(file->file.st_mode);
    if (!S_ISCHR(file->file.st_mode) && flock(file->number, LOCK_EX | LOCK_NB) != 0 &&
        errno == EWOULDBLOCK)
        return is_regular ? EEXIST : EBUSY;
    struct stat locked; /* its last writer may have finished since it was opened */
    if (is_regular && claimant == CLAIM_BY_VARIABLE && fstat(file->number, &locked) == 0 &&
        is_of_this_run(&locked, own_header))
        return EEXIST;
    return !is_regular || ftruncate(file->number, 0) == 0 ? 0 : errno;
}

/* A name with a process id in it is never overwritten, since ids come round again. */
int claim_file(struct descriptor *file, enum claimant claimant, struct trace_text own_header) {
    bool has_pid = trace_path_has_pid(pattern);
    bool needs_own = claimant == CLAIM_BY_CHILD && !S_ISCHR(file->file.st_mode);
    if (needs_own && !has_pid && !S_ISREG(file->file.st_mode))
        return EBUSY;
    int error = EEXIST;
    for (int attempt = needs_own || has_pid; error == EEXIST && attempt < MOST_NAMES; attempt++) {
        if (!trace_path_expand(path, pattern, attempt))
            return errno;
        error = open_path(file, O_CREAT | (attempt > 0 ? O_EXCL : 0));
        if (error == 0)
            error = take_over(file, claimant, own_header);
        if (error != 0)
            descriptor_close(file);
    }
    return error;
}

/* With other threads about, putenv could free the environment under one that reads it. */
void claim_tell_descendants(void) {
    static char *entry;
    if (trace_path_has_pid(pattern) || !process_is_single_threaded() ||
        !(entry = state_allocate(sizeof TAKEN + strlen(pattern) + 1)))
        return;
    stpcpy(stpcpy(entry, TAKEN "="), pattern);
    if (putenv(entry) != 0)
        state_give_up(strerror(errno));
}

bool claim_again(struct descriptor *file, uint64_t written) {
    struct stat before = file->file;
    if (!S_ISREG(before.st_mode) || open_path(file, 0) != 0)
        return false;
    return is_same_file(&file->file, &before) && flock(file->number, LOCK_EX | LOCK_NB) == 0 &&
           lseek(file->number, 0, SEEK_END) == (off_t)written;
}

const char *claim_explain(int error) {
    static char busy[128];
    if (error == EBUSY) {
        snprintf(busy, sizeof busy,
                 "another process is writing to it, so to record process %d too, name a file",
                 (int)getpid());
        return busy;
    }
    struct stat file;
    bool is_pipe = stat(path, &file) == 0 && S_ISFIFO(file.st_mode);
    return error == ENXIO && is_pipe ? "no reader opened the pipe" : strerror(error);
}
