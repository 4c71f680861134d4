#include "viewer/record/diversion.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { PIPE_BYTES = 64 * 1024 };

struct diverter {
    const struct diversion *diversion;
    int ends[2];
    FILE *diverted;
    GString *held;
};

struct diverter *diverter_new(const struct launch *launch) {
    if (!launch->diversion)
        return NULL;
    g_autofree char *path = g_build_filename(launch->folder, launch->diversion->file, NULL);
    struct diverter diverter = {launch->diversion, .diverted = fopen(path, "we")};
    if (!diverter.diverted || pipe2(diverter.ends, O_CLOEXEC) != 0) {
        g_clear_pointer(&diverter.diverted, fclose);
        return NULL;
    }
    fcntl(diverter.ends[0], F_SETFL, O_NONBLOCK);
    diverter.held = g_string_new(NULL);
    return g_memdup2(&diverter, sizeof diverter);
}

int diverter_inlet(const struct diverter *diverter) {
    return diverter->ends[1];
}

int diverter_outlet(const struct diverter *diverter) {
    return diverter->ends[0];
}

void diverter_start(struct diverter *diverter) {
    close(diverter->ends[1]);
}

static bool may_be_diverted(const struct diversion *diversion, const GString *line) {
    for (const char *const *start = diversion->starts; *start; start++)
        if (strncmp(line->str, *start, MIN(line->len, strlen(*start))) == 0)
            return true;
    return false;
}

/* Holds back only what may be such a line, so that a prompt with no newline still appears. */
bool diverter_pump(struct diverter *diverter) {
    char bytes[PIPE_BYTES];
    ssize_t size = read(diverter->ends[0], bytes, sizeof bytes);
    if (size <= 0)
        return size < 0 && errno == EAGAIN;
    GString *held = diverter->held;
    g_autoptr(GString) passed = g_string_new(NULL);
    for (ssize_t i = 0; i < size; i++) {
        g_string_append_c(held, bytes[i]);
        if (!may_be_diverted(diverter->diversion, held))
            g_string_append_len(passed, held->str, (gssize)held->len);
        else if (bytes[i] != '\n')
            continue;
        else if (strstr(held->str, diverter->diversion->contains))
            fputs(held->str, diverter->diverted);
        else
            g_string_append(passed, held->str);
        g_string_truncate(held, 0);
    }
    fwrite(passed->str, 1, passed->len, stderr);
    return true;
}

void diverter_free(struct diverter *diverter) {
    diverter_pump(diverter);
    fputs(diverter->held->str, stderr);
    g_string_free(diverter->held, TRUE);
    fclose(diverter->diverted);
    close(diverter->ends[0]);
    g_free(diverter);
}
