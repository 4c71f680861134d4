#include "viewer/record/launch.h"

#include "viewer/base/error.h"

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
    g_autofree char *installed = g_find_program_in_path(program);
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
    (void)FAIL(error,
               "this jitview has no %s adapter, the module that the VM loads to be recorded (%s is "
               "missing). To get one, build and install jitstat from source with %s",
               name, folder, requirement);
    return NULL;
}
