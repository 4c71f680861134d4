#include "recorder/src/store/sources.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

#include "recorder/src/base/descriptors.h"
#include "recorder/src/base/state.h"

enum { MOST_BYTES = 16 * 1024 * 1024, READ_BYTES = 64 * 1024 };

struct unit {
    struct definition *definition;
    TAILQ_ENTRY(unit) link;
    struct unit_list *list; /* the one that it is on, if any */
    size_t users;           /* its methods, and threads that are reading its file */
    bool had_methods;
    bool is_examined;
    bool is_in_trace; /* one of its methods is */
    bool is_library;
    struct trace_optional digest;
    char *text;
    size_t text_size;
    char path[];
};

TAILQ_HEAD(unit_list, unit);
static struct unit_list unexamined = TAILQ_HEAD_INITIALIZER(unexamined);
static struct unit_list unwritten = TAILQ_HEAD_INITIALIZER(unwritten);

/* A flush in a signal handler may find a list half changed, so it then leaves the lists alone. */
static volatile bool is_moving;

static void move_to(struct unit *unit, struct unit_list *list) {
    is_moving = true;
    CRASH_FENCE();
    if (unit->list)
        TAILQ_REMOVE(unit->list, unit, link);
    unit->list = list;
    if (list)
        TAILQ_INSERT_TAIL(list, unit, link);
    CRASH_FENCE();
    is_moving = false;
}

static void note_news(struct unit *unit) {
    if (unit->is_examined && unit->is_in_trace)
        move_to(unit, &unwritten);
}

/* A relative name is anchored now, as the host may change its folder before the file is read. The
 * trace gets that path too, so that its findings are the same wherever it is opened. */
static struct unit *new_unit(struct definition *definition) {
    static char folder[PATH_MAX];
    const char *name = definition->event.source.unit.data;
    bool is_relative = name[0] != '/' && getcwd(folder, sizeof folder);
    size_t size = (is_relative ? strlen(folder) + 1 : 0) + strlen(name) + 1;
    struct unit *unit = state_allocate(sizeof *unit + size);
    if (!unit)
        return NULL;
    snprintf(unit->path, size, "%s%s%s", is_relative ? folder : "", is_relative ? "/" : "", name);
    unit->definition = definition;
    move_to(unit, &unexamined);
    return unit;
}

static struct unit *unit_named(struct trace_text name) {
    struct trace_event key = {.kind = TRACE_SOURCE, .source.unit = name};
    struct definition *definition = name.size > 0 ? definitions_add_private(&key) : NULL;
    if (!definition)
        return NULL;
    definition->is_retired = false;
    if (!definition->note.pointer)
        definition->note.pointer = new_unit(definition);
    return definition->note.pointer;
}

void sources_add_method(struct definition *method) {
    struct unit *unit = unit_named(method->event.method.unit);
    if (unit) {
        unit->users++;
        unit->had_methods = true;
    }
    method->note.pointer = unit;
}

void sources_method_written(const struct definition *method) {
    struct unit *unit = method->note.pointer;
    if (unit && !unit->is_in_trace && !is_moving) {
        unit->is_in_trace = true;
        note_news(unit);
    }
}

/* Files are few, so they are kept. Generated code can have a new unit for each method. One that is
 * in the trace is examined first, and a flush writes it before anything is freed. */
static void drop_user(struct unit *unit) {
    if (--unit->users == 0 && unit->had_methods && !unit->digest.known &&
        (unit->is_examined || !unit->is_in_trace))
        unit->definition->is_retired = true;
}

void sources_remove_method(const struct definition *method) {
    if (method->note.pointer)
        drop_user(method->note.pointer);
}

void sources_free(const struct definition *definition) {
    struct unit *unit = definition->note.pointer;
    move_to(unit, NULL);
    free(unit->text);
    free(unit);
}

void sources_set_library(const char *name) {
    struct unit *unit = unit_named(trace_text_of(name));
    if (unit && !unit->is_library) {
        unit->is_library = true;
        note_news(unit);
    }
}

void sources_set_text(const char *name, const char *text, size_t size) {
    struct unit *unit = size > 0 && size <= MOST_BYTES ? unit_named(trace_text_of(name)) : NULL;
    if (!unit || unit->text || !(unit->text = state_allocate(size)))
        return;
    memcpy(unit->text, text, size);
    CRASH_FENCE();
    unit->text_size = size;
    unit->is_examined = true;
    move_to(unit, NULL);
    note_news(unit);
}

/* Opening a pipe or a device could disturb it, so only a regular file is opened. */
static struct trace_optional digest_file(const char *path, char *buffer) {
    struct descriptor file;
    if (stat(path, &file.file) != 0 || !S_ISREG(file.file.st_mode) ||
        file.file.st_size > MOST_BYTES || !descriptor_open(&file, path, O_RDONLY))
        return (struct trace_optional){0};
    uint64_t digest = TRACE_EMPTY_DIGEST;
    off_t done = 0;
    for (ssize_t size = 1; size > 0 && done < file.file.st_size; done += size) {
        size = pread(file.number, buffer, READ_BYTES, done);
        digest = trace_digest(digest, buffer, size > 0 ? (size_t)size : 0);
    }
    descriptor_close(&file);
    return (struct trace_optional){digest, done == file.file.st_size};
}

/* A unit stays on the list while it is read. So a thread that is ending the trace reads it too,
 * rather than end without it. */
void sources_examine(const atomic_bool *abandon) {
    if (!state_lock())
        return;
    char *buffer = TAILQ_EMPTY(&unexamined) ? NULL : state_map(READ_BYTES);
    while (buffer && !TAILQ_EMPTY(&unexamined) && !(abandon && *abandon)) {
        struct unit *unit = TAILQ_FIRST(&unexamined);
        unit->users++;
        unit->definition->is_retired = false;
        state_unlock();
        struct shield shield = shield_raise();
        struct trace_optional digest = digest_file(unit->path, buffer);
        shield_lower(shield);
        state_lock();
        if (!unit->is_examined) {
            unit->is_examined = true;
            unit->digest = digest;
            move_to(unit, NULL);
            note_news(unit);
        }
        drop_user(unit);
    }
    if (buffer)
        munmap(buffer, READ_BYTES);
    state_unlock();
}

/* The longest start of the text that fits in one event and splits no character. */
static size_t part_size(const char *text, size_t size) {
    if (size <= TRACE_MAX_NAME)
        return size;
    size_t part = TRACE_MAX_NAME;
    while (part > TRACE_MAX_NAME - 3 && (text[part] & 0xc0) == 0x80)
        part--;
    return part;
}

static void write_unit(struct trace_writer *writer, const struct unit *unit) {
    struct trace_event event = unit->definition->event;
    event.source.flags = unit->is_library ? TRACE_LIBRARY : 0;
    event.source.digest = unit->digest;
    if (event.source.unit.data[0] != '/' && unit->digest.known)
        event.source.path = trace_text_of(unit->path);
    if (unit->text_size == 0 && (unit->is_library || unit->digest.known))
        trace_write(writer, &event);
    for (size_t at = 0; at < unit->text_size; at += event.source.text.size, event.source.part++) {
        event.source.text =
            (struct trace_text){unit->text + at, part_size(unit->text + at, unit->text_size - at)};
        trace_write(writer, &event);
    }
}

void sources_write(struct trace_writer *writer, bool is_last) {
    if (is_moving)
        return;
    struct unit *unit = NULL;
    while ((unit = TAILQ_FIRST(&unwritten))) {
        write_unit(writer, unit);
        move_to(unit, NULL);
    }
    for (unit = TAILQ_FIRST(&unexamined); is_last && unit; unit = TAILQ_NEXT(unit, link))
        if (unit->is_in_trace)
            write_unit(writer, unit);
}

void sources_restart(void) {
    FOR_EACH_DEFINITION (each) {
        struct unit *unit = each->event.kind == TRACE_SOURCE ? each->note.pointer : NULL;
        if (unit)
            unit->is_in_trace = false;
        if (unit && unit->list == &unwritten)
            move_to(unit, NULL);
    }
}
