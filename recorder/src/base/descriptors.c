#include "recorder/src/base/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { HIGH_DESCRIPTOR = 900 };

static struct descriptor standard_error = {.number = STDERR_FILENO};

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

bool descriptor_open(struct descriptor *descriptor, const char *path, int flags) {
    int number = open(path, O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags, 0666);
    descriptor->number = number >= 0 ? move_high(number) : -1;
    return descriptor->number >= 0 && fstat(descriptor->number, &descriptor->file) == 0;
}

bool descriptor_is_ours(const struct descriptor *descriptor) {
    struct stat now;
    return descriptor->number >= 0 && fstat(descriptor->number, &now) == 0 &&
           now.st_dev == descriptor->file.st_dev && now.st_ino == descriptor->file.st_ino;
}

void descriptor_close(struct descriptor *descriptor) {
    if (descriptor_is_ours(descriptor))
        close(descriptor->number);
    descriptor->number = -1;
}

/* A failed write also raises SIGPIPE or SIGXFSZ. That signal is ours, so it is taken back. */
ssize_t descriptor_write(const struct descriptor *descriptor, const char *bytes, size_t size) {
    sigset_t blocked;
    sigset_t saved;
    sigset_t pending;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, &saved);
    sigpending(&pending);
    bool is_ours = descriptor_is_ours(descriptor);
    ssize_t result = is_ours ? write(descriptor->number, bytes, size) : -1;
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

size_t read_small_file(const char *path, char *bytes, size_t capacity) {
    struct descriptor file;
    ssize_t size =
        descriptor_open(&file, path, O_RDONLY) ? read(file.number, bytes, capacity - 1) : 0;
    if (file.number >= 0)
        close(file.number);
    size = size > 0 ? size : 0;
    bytes[size] = '\0';
    return (size_t)size;
}

void warnings_note_stderr(void) {
    fstat(STDERR_FILENO, &standard_error.file);
}

void warn_with(const char *const *parts) {
    char line[1024] = "jitstat: ";
    for (; *parts; parts++)
        strncat(line, *parts, sizeof line - 2 - strlen(line));
    size_t size = strlen(line);
    line[size++] = '\n';
    for (size_t done = 0; done < size;) {
        ssize_t result = descriptor_write(&standard_error, line + done, size - done);
        if (result > 0)
            done += (size_t)result;
        else if (result == 0 || errno != EINTR)
            break;
    }
}
