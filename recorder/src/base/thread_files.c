/* Opening a file takes the lowest free descriptor for a moment, which a program may be counting on
 * having. So the files that were read last stay open, at high numbers. */
#include "recorder/src/base/thread_files.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recorder/src/base/descriptors.h"

enum { MOST_OPEN = 24 };

static struct open_file {
    pid_t thread; /* 0 for a free entry */
    const char *name;
    uint64_t last_use;
    struct descriptor descriptor;
} files[MOST_OPEN];

static void close_file(struct open_file *file) {
    if (file->thread != 0)
        descriptor_close(&file->descriptor);
    *file = (struct open_file){0};
}

/* One that cannot be opened keeps its entry, so that it is not tried again and again. */
static struct open_file *find_or_open(pid_t thread, const char *name) {
    struct open_file *oldest = files;
    for (struct open_file *file = files; file < files + MOST_OPEN; file++) {
        bool is_match = file->thread == thread && strcmp(file->name, name) == 0;
        if (is_match && (file->descriptor.number < 0 || descriptor_is_ours(&file->descriptor)))
            return file;
        if (is_match)
            close_file(file);
        oldest = file->last_use < oldest->last_use ? file : oldest;
    }
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", (int)thread, name);
    close_file(oldest);
    *oldest = (struct open_file){thread, name};
    descriptor_open(&oldest->descriptor, path, O_RDONLY);
    return oldest;
}

static bool read_file(pid_t thread, const char *name, char *text, size_t capacity) {
    static uint64_t uses;
    struct open_file *file = find_or_open(thread, name);
    file->last_use = ++uses;
    ssize_t size = pread(file->descriptor.number, text, capacity - 1, 0);
    text[size > 0 ? size : 0] = '\0';
    return size > 0;
}

/* A process that has given up root may not read its own `syscall` files. */
bool thread_is_blocked(pid_t thread, struct system_call *call) {
    char text[256];
    *call = (struct system_call){.number = -1};
    if (!read_file(thread, "syscall", text, sizeof text)) {
        read_file(thread, "stat", text, sizeof text);
        const char *name_end = strrchr(text, ')');
        return name_end && name_end[1] && (name_end[2] == 'S' || name_end[2] == 'D');
    }
    char *at = text;
    int64_t number = strtoll(text, &at, 10);
    if (at == text) /* it says "running" */
        return false;
    call->number = number;
    for (size_t i = 0; number >= 0 && i < SYSTEM_CALL_ARGUMENTS; i++)
        call->arguments[i] = strtoull(at, &at, 16);
    return strcmp(text, "-1 0x0 0x0\n") != 0; /* as it reads for a thread that has exited */
}

uint64_t thread_queued_time(pid_t thread) {
    char text[96];
    read_file(thread, "schedstat", text, sizeof text);
    const char *second = strchr(text, ' ');
    return second ? strtoull(second, NULL, 10) : 0;
}

void thread_read_name(pid_t thread, char name[THREAD_NAME_BYTES]) {
    read_file(thread, "comm", name, THREAD_NAME_BYTES);
    name[strcspn(name, "\n")] = '\0';
}

void thread_files_close(void) {
    for (size_t i = 0; i < MOST_OPEN; i++)
        close_file(&files[i]);
}
