/* Ruby loads the adapter in recorder/vms/ruby, which writes the trace itself. */
#include "viewer/record/vm.h"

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

static bool prepare(struct launch *launch, GError **error) {
    g_autofree char *adapter = find_adapter("ruby", "-DRuby_EXECUTABLE=PATH", error);
    if (!adapter)
        return false;
    bool is_yjit = asks_for_yjit(launch);
    launch_prepend(launch, "RUBYLIB", adapter, ":");
    launch_prepend(launch, "RUBYOPT", "-rjitstat", " ");
    if (launch->is_vm_itself) /* the command's own -r would come before RUBYOPT's */
        launch_insert_option(launch, "-rjitstat");
    if (!has_ruby_option(launch, "--[yz]jit-stats")) /* quiet would silence the user's report */
        launch_prepend(launch, "RUBYOPT", is_yjit ? "--yjit-stats=quiet" : "--zjit-stats-quiet",
                       " ");
    if (is_yjit)
        return true;
    g_autofree char *library = g_build_filename(adapter, "jitstat.so", NULL);
    launch_prepend(launch, "RUBYOPT", "--zjit-trace-exits", " ");
    /* LD_PRELOAD cannot quote a path, but it can name a file on the library path. */
    bool has_space = strchr(library, ' ');
    if (has_space)
        launch_prepend(launch, "LD_LIBRARY_PATH", adapter, ":");
    launch_prepend(launch, "LD_PRELOAD", has_space ? "jitstat.so" : library, ":");
    return true;
}

const struct vm ruby_vm = {.name = "ruby", .programs = "^ruby[0-9.]*$", .prepare = prepare};
