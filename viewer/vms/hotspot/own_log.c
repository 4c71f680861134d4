#include "viewer/vms/hotspot/own_log.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPTION "-XX:LogFile="
#define NOTE "own-log"

/* The option may be a word of its own, or be inside one, as in sh -c 'java ...'. The last counts.
 */
static void find_in(const char *text, bool is_one_word, char **found) {
    const char *option = text ? g_strrstr(text, OPTION) : NULL;
    if (!option)
        return;
    const char *name = option + strlen(OPTION);
    bool is_whole = is_one_word && (option == text || g_str_has_prefix(text, "-J" OPTION));
    g_free(*found);
    *found = g_strndup(name, is_whole ? strlen(name) : strcspn(name, " \t\n\"';"));
}

bool note_own_log(struct launch *launch) {
    static const char *const variables[] = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_OPTS",
                                            "MAVEN_OPTS", "GRADLE_OPTS"};
    g_autofree char *name = NULL;
    for (size_t i = 0; i < (launch->is_vm_itself ? 2 : G_N_ELEMENTS(variables)); i++)
        find_in(g_environ_getenv(launch->environment, variables[i]), false, &name);
    for (char **word = (char **)launch->command->pdata; *word; word++)
        find_in(*word, true, &name);
    find_in(g_environ_getenv(launch->environment, "_JAVA_OPTIONS"), false, &name);
    g_autofree char *note = name ? launch_write(launch, NOTE, name, NULL) : NULL;
    return note;
}

/* The JVM puts its pid in place of %p, and the time in place of %t. */
static char *pattern_of(const char *name) {
    GString *pattern = g_string_new(NULL);
    for (; *name; name++) {
        if (name[0] == '%' && (name[1] == 'p' || name[1] == 't')) {
            g_string_append(pattern, *++name == 'p' ? "pid[0-9]*" : "[0-9]*");
            continue;
        }
        if (strchr("*?[\\", *name))
            g_string_append_c(pattern, '\\');
        g_string_append_c(pattern, *name);
    }
    return g_string_free(pattern, false);
}

static int64_t changed_at(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec
                                    : 0;
}

void link_own_logs(const struct harvest *harvest) {
    g_autofree char *note = g_build_filename(harvest->folder, NOTE, NULL);
    g_autofree char *name = NULL;
    if (!g_file_get_contents(note, &name, NULL, NULL))
        return;
    g_autofree char *pattern = pattern_of(name);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autofree char *log = g_canonicalize_filename(found.gl_pathv[i], NULL);
        g_autofree char *link = g_strdup_printf("%s/%zu.own", harvest->folder, i);
        if (changed_at(log) > changed_at(note) && symlink(log, link) != 0)
            break;
    }
    globfree(&found);
}
