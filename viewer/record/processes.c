#include "viewer/record/processes.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The text of /proc/PID/NAME, to be freed, or NULL. */
static char *read_entry(pid_t pid, const char *name) {
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", (int)pid, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    GString *text = g_string_new(NULL);
    char bytes[4096];
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, file)) > 0;)
        g_string_append_len(text, bytes, (gssize)size);
    fclose(file);
    return g_string_free(text, FALSE);
}

/* The file reads "PID (NAME) LETTER PARENT ...", and the name may hold brackets and spaces. */
static struct process_state read_state(pid_t pid, const char *name) {
    enum { PARENT = 4, FIRST_TIME = 14, LAST_TIME = 17 };
    struct process_state state = {.pid = pid, .letter = 'X'};
    g_autofree char *text = read_entry(pid, name);
    char *name_end = text ? strrchr(text, ')') : NULL;
    if (!name_end)
        return state;
    state.letter = name_end[2];
    char *next = name_end + 3;
    for (int field = PARENT; field <= LAST_TIME; field++) {
        uint64_t number = strtoull(next, &next, 10);
        if (field == PARENT)
            state.parent = (pid_t)number;
        if (field >= FIRST_TIME)
            state.cpu += number * (1000000000 / (uint64_t)sysconf(_SC_CLK_TCK));
    }
    *name_end = '\0';
    g_strlcpy(state.name, strchr(text, '(') + 1, sizeof state.name);
    return state;
}

struct process_state process_state(pid_t pid) {
    return read_state(pid, "stat");
}

static GDir *list_threads(pid_t pid) {
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", (int)pid);
    return g_dir_open(folder, 0, NULL);
}

static void add_children(GArray *found, pid_t pid) {
    g_autoptr(GDir) threads = list_threads(pid);
    for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
        g_autofree char *name = g_strdup_printf("task/%s/children", thread);
        g_autofree char *text = read_entry(pid, name);
        pid_t child = 0;
        for (char *next = text; next && (child = (pid_t)strtol(next, &next, 10)) > 0;)
            g_array_append_val(found, child);
    }
}

GArray *process_descendants(pid_t pid) {
    GArray *found = g_array_new(false, false, sizeof(pid_t));
    add_children(found, pid);
    for (guint i = 0; i < found->len; i++)
        add_children(found, g_array_index(found, pid_t, i));
    return found;
}

bool process_is_runnable(pid_t pid) {
    g_autoptr(GDir) threads = list_threads(pid);
    for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
        g_autofree char *name = g_strdup_printf("task/%s/stat", thread);
        if (read_state(pid, name).letter == 'R')
            return true;
    }
    return false;
}

/* The number that follows `label` in one of a process's files. */
static uint64_t read_number(pid_t pid, const char *name, const char *label, int base) {
    g_autofree char *text = read_entry(pid, name);
    const char *found = text ? strstr(text, label) : NULL;
    return found ? strtoull(found + strlen(label), NULL, base) : 0;
}

uint64_t process_resident_bytes(pid_t pid) {
    return read_number(pid, "statm", " ", 10) * (uint64_t)sysconf(_SC_PAGESIZE);
}

uint64_t process_peak_bytes(pid_t pid) {
    return read_number(pid, "status", "\nVmHWM:", 10) * 1024;
}

uint64_t process_pending_signals(pid_t pid) {
    return read_number(pid, "status", "\nShdPnd:", 16);
}

void process_main_times(pid_t pid, uint64_t *cpu, uint64_t *queue) {
    *cpu = read_number(pid, "schedstat", "", 10);
    *queue = read_number(pid, "schedstat", " ", 10);
}

bool process_is_alive(pid_t pid) {
    return !strchr("ZX", process_state(pid).letter);
}

GArray *all_processes(void) {
    GArray *states = g_array_new(false, false, sizeof(struct process_state));
    g_autoptr(GDir) listing = g_dir_open("/proc", 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_ascii_isdigit(*name))
            continue;
        struct process_state state = process_state((pid_t)strtol(name, NULL, 10));
        if (!strchr("ZX", state.letter))
            g_array_append_val(states, state);
    }
    return states;
}

GPtrArray *process_open_files(pid_t pid) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = g_strdup_printf("/proc/%d/fd", (int)pid);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *link = g_build_filename(folder, name, NULL);
        char *path = g_file_read_link(link, NULL);
        if (path)
            g_ptr_array_add(paths, path);
    }
    return paths;
}
