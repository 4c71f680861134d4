#include "recorder/src/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recorder/src/clock.h"
#include "recorder/src/session.h"
#include "recorder/src/trace_path.h"

enum {
    STALL_MS = 5000,
    READER_WAIT_MS = 2000,
    HIGH_DESCRIPTOR = 900,
    MOST_ARGUMENTS = 256,
    MOST_NAMES = 1000
};

static char pattern[PATH_MAX];
static char path[PATH_MAX];
static int descriptor = -1;
static struct stat opened;
static struct stat standard_error;
static pid_t opener;
static off_t written;
static struct trace_writer writer;

struct trace_writer *output_writer(void) {
    return &writer;
}

const char *output_path(void) {
    return path;
}

int output_configure(const char *requested) {
    return trace_path_absolute(pattern, requested) ? 0 : errno;
}

static bool still_is(int number, const struct stat *expected) {
    struct stat now;
    return fstat(number, &now) == 0 && now.st_dev == expected->st_dev &&
           now.st_ino == expected->st_ino;
}

/* Fails with EBADF if the number now stands for another file, which is checked at the last moment.
 * A failed write also raises SIGPIPE or SIGXFSZ. That signal is ours, so it is taken back. */
static ssize_t write_quietly(int number, const struct stat *file, const char *bytes, size_t size) {
    sigset_t blocked;
    sigset_t saved;
    sigset_t pending;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, &saved);
    sigpending(&pending);
    bool is_ours = still_is(number, file);
    ssize_t result = is_ours ? write(number, bytes, size) : -1;
    int error = is_ours ? errno : EBADF;
    int raised = error == EPIPE ? SIGPIPE : SIGXFSZ;
    if (result < 0 && (error == EPIPE || error == EFBIG)) {
        sigemptyset(&blocked);
        sigaddset(&blocked, raised);
        sigtimedwait(&blocked, NULL, &(struct timespec){0});
        /* It may have merged with one of the host's that was pending on this thread. */
        if (sigismember(&pending, raised) && sigpending(&pending) == 0 &&
            !sigismember(&pending, raised))
            pthread_kill(pthread_self(), raised);
    }
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    errno = error;
    return result;
}

void output_note_stderr(void) {
    fstat(STDERR_FILENO, &standard_error);
}

void output_warn(const char *const *parts) {
    char line[1024] = "jitstat: ";
    for (; *parts; parts++)
        strncat(line, *parts, sizeof line - 2 - strlen(line));
    size_t size = strlen(line);
    line[size++] = '\n';
    for (size_t done = 0; done < size;) {
        ssize_t result = write_quietly(STDERR_FILENO, &standard_error, line + done, size - done);
        if (result > 0)
            done += (size_t)result;
        else if (result == 0 || errno != EINTR)
            break;
    }
}

/* A high number is the last that a host gets back after closing descriptors it does not own. */
static int move_high(int number) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t lowest =
        limit.rlim_cur > HIGH_DESCRIPTOR + 100 ? HIGH_DESCRIPTOR : limit.rlim_cur * 3 / 4;
    int high = fcntl(number, F_DUPFD_CLOEXEC, (int)lowest);
    if (high < 0)
        high = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int error = errno;
    close(number);
    errno = error;
    return high;
}

/* Never blocks for long: a named pipe gets a moment for its reader to arrive. */
static int open_path(int flags) {
    for (int waited = 0;; waited += 10) {
        int number = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags, 0666);
        if (number >= 0)
            return move_high(number);
        if ((errno != ENXIO && errno != EINTR) || waited >= READER_WAIT_MS)
            return -1;
        poll(NULL, 0, 10);
    }
}

/* The host has closed our descriptor. Go on only with the very file that we left. */
static bool reopen(void) {
    descriptor = S_ISREG(opened.st_mode) ? open_path(0) : -1;
    if (descriptor < 0)
        return false;
    if (still_is(descriptor, &opened) && flock(descriptor, LOCK_EX | LOCK_NB) == 0 &&
        lseek(descriptor, 0, SEEK_END) == written)
        return true;
    close(descriptor);
    descriptor = -1;
    return false;
}

static bool fail(const char *cause) {
    session_fail(path, cause);
    output_abandon();
    return false;
}

static bool write_all(void *context, const char *bytes, size_t size) {
    (void)context;
    if (getpid() != opener) /* a child that was made without the fork handlers */
        return false;
    uint64_t last_progress = clock_now();
    while (size > 0) {
        if (descriptor < 0)
            return false;
        ssize_t result = write_quietly(descriptor, &opened, bytes, size);
        if (result > 0) {
            bytes += result;
            size -= (size_t)result;
            written += result;
            last_progress = clock_now();
        } else if (result < 0 && errno == EBADF) {
            if (still_is(descriptor, &opened) || !reopen())
                return fail("the program closed the trace's descriptor");
        } else if (result < 0 && errno != EINTR && errno != EAGAIN) {
            return fail(strerror(errno));
        } else if (clock_now() - last_progress > STALL_MS * UINT64_C(1000000)) {
            return fail("the reader took nothing for 5 seconds");
        } else {
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, 100);
        }
    }
    return true;
}

void output_abandon(void) {
    if (descriptor >= 0 && still_is(descriptor, &opened))
        close(descriptor);
    descriptor = -1;
}

/* Fails with EEXIST where another name should be tried. The lock marks the file as in use. */
static bool claim(int flags) {
    descriptor = open_path(O_CREAT | flags);
    if (descriptor < 0 || fstat(descriptor, &opened) != 0)
        return false;
    if (!S_ISCHR(opened.st_mode) && flock(descriptor, LOCK_EX | LOCK_NB) != 0 &&
        errno == EWOULDBLOCK) {
        output_abandon();
        errno = S_ISREG(opened.st_mode) ? EEXIST : EBUSY;
        return false;
    }
    return !S_ISREG(opened.st_mode) || ftruncate(descriptor, 0) == 0;
}

/* A name with a process id in it is never overwritten, since ids come round again. */
static bool claim_some_name(bool forked) {
    bool own_name = (forked && !S_ISCHR(opened.st_mode)) || trace_path_has_pid(pattern);
    if (own_name && !trace_path_has_pid(pattern) && !S_ISREG(opened.st_mode)) {
        errno = EBUSY;
        return false;
    }
    for (int attempt = own_name ? 1 : 0; attempt < MOST_NAMES; attempt++) {
        if (!trace_path_expand(path, pattern, attempt))
            return false;
        if (claim(attempt > 0 ? O_EXCL : 0))
            return true;
        if (errno != EEXIST)
            return false;
    }
    return false;
}

static void write_header(void) {
    static char bytes[16 * 1024];
    static struct trace_text arguments[MOST_ARGUMENTS];
    int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    ssize_t size = file >= 0 ? read(file, bytes, sizeof bytes - 1) : 0;
    if (file >= 0)
        close(file);
    size_t count = 0;
    for (ssize_t at = 0; at < size && count < MOST_ARGUMENTS;
         at += (ssize_t)arguments[count++].size + 1)
        arguments[count] =
            (struct trace_text){bytes + at, strnlen(bytes + at, (size_t)(size - at))};
    trace_write(&writer, &(struct trace_event){.kind = TRACE_HEADER,
                                               .header = {.pid = (uint64_t)getpid(),
                                                          .start_unix_ns = clock_start_unix(),
                                                          .command = {arguments, count}}});
}

static const char *why_not_opened(int error) {
    if (error == EBUSY)
        return "another process is writing to it";
    struct stat file;
    bool is_pipe = stat(path, &file) == 0 && S_ISFIFO(file.st_mode);
    return error == ENXIO && is_pipe ? "no reader opened the pipe" : strerror(error);
}

bool output_open(bool forked) {
    if (!claim_some_name(forked))
        return fail(why_not_opened(errno));
    opener = getpid();
    written = 0;
    trace_writer_init(&writer, write_all, NULL);
    write_header();
    return trace_writer_flush(&writer);
}
