#include "viewer/record/processes.h"

#include <stdlib.h>

/* The file reads "PID (NAME) LETTER PARENT ...", and the name may hold brackets and spaces. */
struct process_state process_state(pid_t pid) {
    struct process_state state = {.pid = pid, .letter = 'X'};
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", (int)pid);
    g_autofree char *text = NULL;
    char *name_end = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
    if (!name_end)
        return state;
    state.letter = name_end[2];
    state.parent = (pid_t)strtol(name_end + 3, NULL, 10);
    *name_end = '\0';
    g_strlcpy(state.name, strchr(text, '(') + 1, sizeof state.name);
    return state;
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
