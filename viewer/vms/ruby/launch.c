/* Ruby loads the adapter in recorder/vms/ruby, which writes the trace itself. */
#include <errno.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/record/vm.h"

/* RUBYOPT and LD_PRELOAD cannot quote a path, so one that they would split gets another name. */
static char *plain_path_to(const char *adapter, const struct launch *launch, GError **error) {
    static const char separators[] = " \t\n:";
    if (!strpbrk(adapter, separators))
        return g_strdup(adapter);
    g_autofree char *link = g_build_filename(launch->folder, "ruby", NULL);
    if (strpbrk(link, separators))
        (void)FAIL(error, "Ruby cannot load %s: set TMPDIR to a path with no space or colon",
                   adapter);
    else if (symlink(adapter, link) != 0)
        (void)FAIL(error, "cannot make %s: %s", link, g_strerror(errno));
    else
        return g_steal_pointer(&link);
    return NULL;
}

/* The path is whole, since a child may have a RUBYLIB of its own. The JIT's options are left to the
 * adapter, which alone knows each process's version of Ruby and its choice of JIT. */
static bool prepare(struct launch *launch, GError **error) {
    g_autofree char *adapter = find_adapter("ruby", "-DRuby_EXECUTABLE=PATH", error);
    g_autofree char *folder = adapter ? plain_path_to(adapter, launch, error) : NULL;
    if (!folder)
        return false;
    g_autofree char *option = g_strdup_printf("-r%s/jitstat.rb", folder);
    g_autofree char *library = g_build_filename(folder, "jitstat.so", NULL);
    launch_prepend(launch, "RUBYOPT", option, " ");
    if (launch->is_vm_itself) /* the command's own -r would come before RUBYOPT's */
        launch_insert_option(launch, option);
    launch_prepend(launch, "RUBYLIB", folder, ":"); /* for the program's own require "jitstat" */
    launch_prepend(launch, "LD_PRELOAD", library, ":");
    if (!launch->is_profile)
        launch_set(launch, "JITSTAT_RUBY_STATS", "1");
    return true;
}

static char *install_command(const char *repository, const char *program) {
    const char *ruby = program ? program : "ruby";
    return g_strdup_printf("git clone '%s' jitstat && cd jitstat && %s -S gem build .gemspec && "
                           "%s -S gem install jitstat-*.gem",
                           repository, ruby, ruby);
}

const struct vm ruby_vm = {.name = "ruby",
                           .programs = "^ruby[0-9.]*$",
                           .launchers = "^(rbenv|rvm)$",
                           .gives_samples = true,
                           .gives_allocations = true,
                           .standard_units = "^(?!.*/gems/)(<internal:|.*/lib/ruby/[0-9])",
                           .install_command = install_command,
                           .prepare = prepare};
