/* The descriptor table is the host's, which may close or reuse any number in it at any time. These
 * are the ways in which the recorder shares it. None needs the lock. */
#ifndef RECORDER_DESCRIPTORS_H
#define RECORDER_DESCRIPTORS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>
#include <sys/types.h>

/* A descriptor, and the file that it stood for when it was opened. */
struct descriptor {
    int number; /* -1 for none */
    struct stat file;
};

/* Opens at a high number, which is the last that a host gets back after closing descriptors that it
 * does not own. It never blocks, and a failure sets errno. */
bool descriptor_open(struct descriptor *descriptor, const char *path, int flags);

bool descriptor_is_ours(const struct descriptor *descriptor);

/* Leaves the number alone if it now stands for another file. */
void descriptor_close(struct descriptor *descriptor);

/* One write that raises no signal. Fails with EBADF if the number is no longer ours. */
ssize_t descriptor_write(const struct descriptor *descriptor, const char *bytes, size_t size);

/* Reads the start of a small file, such as one in /proc, and terminates it. Returns its size. */
size_t read_small_file(const char *path, char *bytes, size_t capacity);

/* Remembers which file stderr is: once the host has reused that number, warnings are dropped. */
void warnings_note_stderr(void);

/* Writes one line on stderr, made of the given strings. */
#define WARN(...) warn_with((const char *[]){__VA_ARGS__, NULL})
void warn_with(const char *const *parts);

#endif
