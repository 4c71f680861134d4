#include "viewer/record/vms.h"

#include "viewer/base/error.h"
#include "viewer/record/hotspot_leftovers.h"

static void set(struct launch *launch, const char *variable, const char *value) {
    launch->environment = g_environ_setenv(launch->environment, variable, value, TRUE);
}

static void prepend(struct launch *launch, const char *variable, const char *value,
                    const char *separator) {
    const char *old = g_environ_getenv(launch->environment, variable);
    g_autofree char *joined = g_strjoin(separator, value, old && *old ? old : NULL, NULL);
    set(launch, variable, joined);
}

static void set_path(struct launch *launch, const char *variable, const char *name) {
    g_autofree char *path = g_build_filename(launch->folder, name, NULL);
    set(launch, variable, path);
}

/* Adapters lie in lib/jitstat, beside the bin that holds jitview. */
static char *find_adapter(const char *name, const char *option, GError **error) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return NULL;
    g_autofree char *relative = g_build_filename("../../lib/jitstat", name, NULL);
    g_autofree char *folder = g_canonicalize_filename(relative, self);
    if (g_file_test(folder, G_FILE_TEST_IS_DIR))
        return g_steal_pointer(&folder);
    (void)FAIL(error, "%s is missing: build jitstat with -D%s=PATH to get that adapter", folder,
               option);
    return NULL;
}

/* The word among Python's own options that has -E, -I or -S, or NULL. */
static const char *isolating_option(const struct launch *launch) {
    for (char **word = (char **)launch->command->pdata + 1; *word && **word == '-'; word++) {
        const char *letter = *word + 1 + strspn(*word + 1, "bBdiOPqRsuvx");
        if (*letter && strchr("EIS", *letter))
            return *word;
        if (!(*word)[1] || (*letter && !strchr("WX", *letter)))
            break;
        if (*letter && !letter[1] && word[1])
            word++;
    }
    return NULL;
}

static bool prepare_cpython(struct launch *launch, GError **error) {
    const char *option = launch->is_vm_itself ? isolating_option(launch) : NULL;
    if (option)
        return FAIL(error, "cannot record Python with %s, which keeps it from loading the adapter",
                    option);
    g_autofree char *adapter = find_adapter("python", "Python3_EXECUTABLE", error);
    if (!adapter)
        return false;
    g_autofree char *autostart = g_build_filename(adapter, "autostart", NULL);
    prepend(launch, "PYTHONPATH", adapter, ":");
    prepend(launch, "PYTHONPATH", autostart, ":");
    launch->environment = g_environ_setenv(launch->environment, "JITSTAT_TYPES", "1", FALSE);
    return true;
}

/* It looks inside words too, for commands such as sh -c 'ruby --yjit app.rb'. */
static bool has_ruby_option(const struct launch *launch, const char *pattern) {
    g_autofree char *command = g_strjoinv(" ", (char **)launch->command->pdata);
    g_autofree char *options =
        g_strjoin(" ", command, g_environ_getenv(launch->environment, "RUBYOPT"), NULL);
    return g_regex_match_simple(pattern, options, G_REGEX_RAW, 0);
}

/* Ruby refuses to start with two JITs, and its default one is YJIT. */
static bool asks_for_yjit(const struct launch *launch) {
    const char *enabled = g_environ_getenv(launch->environment, "RUBY_YJIT_ENABLE");
    return has_ruby_option(launch, "--y?jit\\b|--enable[-= ](\\S*,)?(y?jit|all)\\b") ||
           (enabled && g_strv_contains((const char *[]){"1", "true", "yes", NULL}, enabled) &&
            !has_ruby_option(launch, "--zjit\\b"));
}

static bool prepare_ruby(struct launch *launch, GError **error) {
    g_autofree char *adapter = find_adapter("ruby", "Ruby_EXECUTABLE", error);
    if (!adapter)
        return false;
    bool is_yjit = asks_for_yjit(launch);
    prepend(launch, "RUBYLIB", adapter, ":");
    prepend(launch, "RUBYOPT", "-rjitstat", " ");
    if (launch->is_vm_itself) /* the command's own -r would come before RUBYOPT's */
        g_ptr_array_insert(launch->command, 1, g_strdup("-rjitstat"));
    if (!has_ruby_option(launch, "--[yz]jit-stats")) /* quiet would silence the user's report */
        prepend(launch, "RUBYOPT", is_yjit ? "--yjit-stats=quiet" : "--zjit-stats-quiet", " ");
    if (is_yjit)
        return true;
    g_autofree char *library = g_build_filename(adapter, "jitstat.so", NULL);
    prepend(launch, "RUBYOPT", "--zjit-trace-exits", " ");
    /* LD_PRELOAD cannot quote a path, but it can name a file on the library path. */
    bool has_space = strchr(library, ' ');
    if (has_space)
        prepend(launch, "LD_LIBRARY_PATH", adapter, ":");
    prepend(launch, "LD_PRELOAD", has_space ? "jitstat.so" : library, ":");
    return true;
}

/* MOZ_GCTIMER has no place for a pid, so a script on the PATH gives each shell its own log. */
static bool prepare_spidermonkey(struct launch *launch, GError **error) {
    set_path(launch, "MOZ_GCTIMER", "0.log");
    g_autofree char *real = g_find_program_in_path("js102");
    if (launch->is_vm_itself || !real)
        return true;
    g_autofree char *folder = g_shell_quote(launch->folder);
    g_autofree char *program = g_shell_quote(real);
    g_autofree char *script =
        g_strdup_printf("#!/bin/sh\nMOZ_GCTIMER=%s/$$.log exec %s \"$@\"\n", folder, program);
    g_autofree char *path = g_build_filename(launch->folder, "js102", NULL);
    prepend(launch, "PATH", launch->folder, ":");
    return g_file_set_contents_full(path, script, -1, G_FILE_SET_CONTENTS_NONE, 0700, error);
}

static bool prepare_moarvm(struct launch *launch, GError **error) {
    (void)error;
    set_path(launch, "MVM_SPESH_LOG", "%d.log");
    set(launch, "MVM_SPESH_BLOCKING", "1");
    launch->logs_inlining_to_stderr = launch->is_vm_itself;
    if (launch->logs_inlining_to_stderr)
        set(launch, "MVM_SPESH_INLINE_LOG", "1");
    return true;
}

/* Java announces JAVA_TOOL_OPTIONS on stderr, so flags are better where they can be given. */
static bool prepare_hotspot(struct launch *launch, GError **error) {
    (void)error;
    g_autofree char *file = g_strdup_printf("-XX:LogFile=%s/%%p.log", launch->folder);
    const char *flags[] = {"-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", file};
    for (int i = G_N_ELEMENTS(flags) - 1; i >= 0; i--) {
        g_autofree char *quoted = g_strdup_printf("\"%s\"", flags[i]);
        if (launch->is_vm_itself)
            g_ptr_array_insert(launch->command, 1, g_strdup(flags[i]));
        else
            prepend(launch, "JAVA_TOOL_OPTIONS", quoted, " ");
    }
    return true;
}

const struct vm *vm_for(const char *name_or_program) {
    static const struct vm vms[] = {
        {"cpython", "^python[0-9.]*$", prepare_cpython, NULL},
        {"ruby", "^ruby[0-9.]*$", prepare_ruby, NULL},
        {"spidermonkey", "^js[0-9]+$", prepare_spidermonkey, NULL},
        {"moarvm", "^(raku|rakudo|rakudo-m|perl6|moar)$", prepare_moarvm, NULL},
        {"hotspot", "^java$", prepare_hotspot, hotspot_take_leftovers},
    };
    g_autofree char *name = g_path_get_basename(name_or_program);
    for (const struct vm *vm = vms; vm < vms + G_N_ELEMENTS(vms); vm++)
        if (g_ascii_strcasecmp(name, vm->name) == 0 ||
            g_regex_match_simple(vm->programs, name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return vm;
    return NULL;
}
