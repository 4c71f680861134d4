#include "recorder/vms/common/children.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recorder/vms/common/map.h"

enum { MOST_WARNINGS = 5 };

bool children_is_vm(const struct inheritance *inheritance, const char *program) {
    const char *name = basename(program);
    size_t size = strlen(inheritance->vm);
    return strncmp(name, inheritance->vm, size) == 0 &&
           name[size + strspn(name + size, "0123456789.t")] == '\0';
}

static bool loads_adapter(const struct inheritance *inheritance, const char *value) {
    return value && strstr(value, inheritance->mark);
}

bool children_inherit(const struct inheritance *inheritance) {
    return loads_adapter(inheritance, getenv(inheritance->variable));
}

/* Opens the file that exec would run, or gives -1. */
static int open_program(const char *program) {
    const char *search_path = getenv("PATH");
    const char *folders = strchr(program, '/') || !search_path ? "" : search_path;
    do {
        char path[PATH_MAX];
        struct stat status;
        int size = (int)strcspn(folders, ":");
        snprintf(path, sizeof path, "%.*s%s%s", size, folders, size ? "/" : "", program);
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return open(path, O_RDONLY | O_CLOEXEC);
        folders += size;
    } while (*folders++);
    return -1;
}

static bool is_script_of(const char *vm, const char *program) {
    char line[256] = "";
    int file = open_program(program);
    if (file < 0)
        return false;
    bool is_script = read(file, line, sizeof line - 1) > 2 && strncmp(line, "#!", 2) == 0;
    close(file);
    line[strcspn(line, "\n")] = '\0';
    return is_script && strstr(line, vm);
}

static void warn(const char *const *words, const char *remedy) {
    static struct map warned;
    char command[160] = "";
    for (size_t used = 0; *words && used < sizeof command; words++)
        used += (size_t)snprintf(command + used, sizeof command - used, " %s", *words);
    for (char *at = command; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
    uint64_t key = mix_bytes(0, command, strlen(command));
    if (warned.count == MOST_WARNINGS || map_get(&warned, key).number != 0)
        return;
    map_put_number(&warned, key, 1);
    fprintf(stderr, "jitstat: the child `%s` is not recorded: %s%s\n", command + 1, remedy,
            warned.count == MOST_WARNINGS ? "; further children will not be named" : "");
}

void children_check(const struct inheritance *inheritance, const struct child *child) {
    const char *program = child->words[0];
    bool is_recorded = child->trace && !child->remedy && loads_adapter(inheritance, child->loader);
    if (!program || is_recorded || (child->trace && !*child->trace) ||
        !(children_is_vm(inheritance, program) || is_script_of(inheritance->vm, program)))
        return;
    char pass_on[160];
    snprintf(pass_on, sizeof pass_on,
             "pass %s, JITSTAT_TRACE and the other JITSTAT_ variables on to it",
             inheritance->variables);
    bool needs_jitview = child->trace && !children_inherit(inheritance);
    warn(child->words, child->remedy   ? child->remedy
                       : needs_jitview ? "use jitview --record, which follows children"
                                       : pass_on);
}
