#include "viewer/record/live.h"

#include <stdlib.h>

#include "viewer/record/processes.h"

#define NOTE "/jitview-destination"

/* The same for every way to name the file, which need not exist yet. */
static char *full_path(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *real = realpath(folder, NULL);
    return g_build_filename(real ? real : folder, name, NULL);
}

FILE *live_announce(const char *folder, const char *trace, const struct vm *vm) {
    g_autofree char *path = g_strconcat(folder, NOTE, NULL);
    g_autofree char *destination = full_path(trace);
    FILE *note = fopen(path, "we");
    if (note) {
        fprintf(note, "%s %s", vm ? vm->name : "", destination);
        fflush(note);
    }
    return note;
}

static char *folder_of(pid_t recorder, const char *destination, char **vm) {
    g_autoptr(GPtrArray) paths = process_open_files(recorder);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *noted = NULL;
        if (!g_str_has_suffix(paths->pdata[i], NOTE) ||
            !g_file_get_contents(paths->pdata[i], &noted, NULL, NULL))
            continue;
        const char *space = strchr(noted, ' ');
        if (space && strcmp(space + 1, destination) == 0) {
            *vm = g_strndup(noted, (size_t)(space - noted));
            return g_path_get_dirname(paths->pdata[i]);
        }
    }
    return NULL;
}

char *live_find(const char *trace, char **vm) {
    g_autofree char *destination = full_path(trace);
    char *folder = NULL;
    g_autoptr(GArray) processes = all_processes();
    for (guint i = 0; i < processes->len && !folder; i++) {
        const struct process_state *process = &g_array_index(processes, struct process_state, i);
        if (strcmp(process->name, "jitview") == 0)
            folder = folder_of(process->pid, destination, vm);
    }
    return folder;
}
