/* CPython loads the adapter in recorder/vms/cpython, which writes the trace itself. */
#include "viewer/base/error.h"
#include "viewer/record/vm.h"
#include "viewer/vms/cpython/attach.h"

static char *find_package(GError **error) {
    return find_adapter("python", "-DPython3_EXECUTABLE=PATH", error);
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

static bool prepare(struct launch *launch, GError **error) {
    const char *option = launch->is_vm_itself ? isolating_option(launch) : NULL;
    if (option)
        return FAIL(error, "cannot record Python with %s, which keeps it from loading the adapter",
                    option);
    g_autofree char *adapter = find_package(error);
    if (!adapter)
        return false;
    g_autofree char *autostart = g_build_filename(adapter, "autostart", NULL);
    launch_prepend(launch, "PYTHONPATH", adapter, ":");
    launch_prepend(launch, "PYTHONPATH", autostart, ":");
    launch->environment = g_environ_setenv(launch->environment, "JITSTAT_TYPES", "1", FALSE);
    return true;
}

static char *install_command(const char *repository, const char *program) {
    return g_strdup_printf("%s -m pip install 'git+%s#subdirectory=recorder/vms/cpython'",
                           program ? program : "python3", repository);
}

static bool attach(struct attachment *attachment, GError **error) {
    g_autofree char *adapter = find_package(error);
    return adapter && cpython_attach(attachment, adapter, error);
}

const struct vm cpython_vm = {
    .name = "cpython",
    .programs = "^python[0-9.]*$",
    .launchers = "^(uv|uvx|pyenv|pixi|uwsgi)$",
    .gives_samples = true,
    .gives_allocations = true,
    .call_counter = &cpython_vm,
    .standard_units = "^(?!.*/(site|dist)-packages/)(<frozen |.*/lib(64)?/python3[.0-9t]*/)",
    .prepare = prepare,
    .install_command = install_command,
    .attach = attach};
