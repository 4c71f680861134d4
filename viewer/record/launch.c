#include "viewer/record/launch.h"

#include <unistd.h>

#include "viewer/base/error.h"

static bool is_assignment(const char *word) {
    return word && g_regex_match_simple("^[A-Za-z_]\\w*=", word, G_REGEX_RAW, 0);
}

/* Variables are set here and not by `env`, which would undo what a VM adds to them. */
static void take_assignments(struct launch *launch) {
    char **words = (char **)launch->command->pdata;
    guint first = g_str_equal(words[0], "env") || g_str_has_suffix(words[0], "/bin/env");
    guint end = first;
    while (is_assignment(words[end]))
        end++;
    if (end == first || !words[end] || *words[end] == '-')
        return;
    bool sets_path = false;
    for (guint i = first; i < end; i++) {
        g_auto(GStrv) parts = g_strsplit(words[i], "=", 2);
        launch_set(launch, parts[0], parts[1]);
        sets_path |= g_str_equal(parts[0], "PATH");
    }
    char *program = sets_path ? launch_find_program(launch, words[end]) : NULL;
    g_ptr_array_remove_range(launch->command, 0, end + (program != NULL));
    if (program)
        g_ptr_array_insert(launch->command, 0, program);
}

struct launch launch_new(char *const *words) {
    struct launch launch = {.wrappers = g_ptr_array_new_with_free_func(g_free),
                            .command = g_ptr_array_new_with_free_func(g_free),
                            .environment = g_get_environ()};
    for (; *words; words++)
        g_ptr_array_add(launch.command, g_strdup(*words));
    g_ptr_array_add(launch.command, NULL);
    take_assignments(&launch);
    return launch;
}

void launch_clear(struct launch *launch) {
    g_ptr_array_unref(launch->wrappers);
    g_ptr_array_unref(launch->command);
    g_strfreev(launch->environment);
}

void launch_set_aside(struct launch *launch, guint count) {
    while (count-- > 0)
        g_ptr_array_add(launch->wrappers, g_ptr_array_steal_index(launch->command, 0));
    take_assignments(launch);
}

char **launch_words(const struct launch *launch) {
    GPtrArray *words = g_ptr_array_new();
    g_ptr_array_extend(words, launch->wrappers, NULL, NULL);
    g_ptr_array_extend(words, launch->command, NULL, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}

static bool is_executable(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0;
}

char *launch_find_program(const struct launch *launch, const char *name) {
    if (strchr(name, '/'))
        return is_executable(name) ? g_strdup(name) : NULL;
    const char *search = g_environ_getenv(launch->environment, "PATH");
    g_auto(GStrv) folders = g_strsplit(search ? search : "/bin:/usr/bin", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(**folder ? *folder : ".", name, NULL);
        if (is_executable(path))
            return g_steal_pointer(&path);
    }
    return NULL;
}

void launch_set(struct launch *launch, const char *variable, const char *value) {
    launch->environment = g_environ_setenv(launch->environment, variable, value, TRUE);
}

void launch_prepend(struct launch *launch, const char *variable, const char *value,
                    const char *separator) {
    const char *old = g_environ_getenv(launch->environment, variable);
    g_autofree char *joined = g_strjoin(separator, value, old && *old ? old : NULL, NULL);
    launch_set(launch, variable, joined);
}

void launch_set_path(struct launch *launch, const char *variable, const char *name) {
    g_autofree char *path = g_build_filename(launch->folder, name, NULL);
    launch_set(launch, variable, path);
}

void launch_insert_option(struct launch *launch, const char *option) {
    g_ptr_array_insert(launch->command, 1, g_strdup(option));
}

char *launch_write(struct launch *launch, const char *name, const char *text, GError **error) {
    g_autofree char *path = g_build_filename(launch->folder, name, NULL);
    bool written = g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0700, error);
    return written ? g_steal_pointer(&path) : NULL;
}

/* The search is made at each start, since a script may change the PATH. It goes on from our own
 * folder, so that a wrapper which calls the next program of its name does not come back to us. */
static const char find_real_program[] =
    "real=$(PATH=${PATH##*\"$folder\":} command -v \"${0##*/}\")\n"
    "[ -n \"$real\" ] && [ ! \"$real\" -ef \"$0\" ] ||\n"
    "    { echo \"${0##*/}: not found\" >&2; exit 127; }\n";

bool launch_wrap(struct launch *launch, const char *program, const char *script, GError **error) {
    g_autofree char *installed = launch_find_program(launch, program);
    if (!installed)
        return true;
    g_autofree char *folder = g_shell_quote(launch->folder);
    g_autofree char *text =
        g_strdup_printf(SCRIPT_START "folder=%s\n%s%s\n", folder, find_real_program, script);
    g_autofree char *path = launch_write(launch, program, text, error);
    const char *search = g_environ_getenv(launch->environment, "PATH");
    if (search && !g_str_has_prefix(search, launch->folder))
        launch_prepend(launch, "PATH", launch->folder, ":");
    return path;
}

/* Adapters lie in lib/jitstat, beside the bin that holds jitview. */
char *find_adapter(const char *name, const char *requirement, GError **error) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return NULL;
    g_autofree char *relative = g_build_filename("../../lib/jitstat", name, NULL);
    g_autofree char *folder = g_canonicalize_filename(relative, self);
    if (g_file_test(folder, G_FILE_TEST_IS_DIR))
        return g_steal_pointer(&folder);
    g_set_error(
        error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
        "this jitview has no %s adapter, the module that the VM loads to be recorded (%s is "
        "missing). To get one, build and install jitstat from source with %s",
        name, folder, requirement);
    return NULL;
}
