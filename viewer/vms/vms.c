#include "viewer/vms/vms.h"

#include "viewer/base/error.h"

/* One row for each folder, whose launch.c defines NAME_vm. */
#define VMS(ROW)                                                                                   \
    ROW(cpython)                                                                                   \
    ROW(ruby)                                                                                      \
    ROW(luajit)                                                                                    \
    ROW(spidermonkey)                                                                              \
    ROW(moarvm)                                                                                    \
    ROW(hotspot) ROW(v8)

#define DECLARATION(name) extern const struct vm name##_vm;
#define ADDRESS(name) &name##_vm,

VMS(DECLARATION)

const struct vm *const all_vms[] = {VMS(ADDRESS) NULL};

const struct vm *vm_for(const char *name_or_program) {
    g_autofree char *name = g_path_get_basename(name_or_program);
    for (const struct vm *const *vm = all_vms; *vm; vm++)
        if (g_ascii_strcasecmp(name, (*vm)->name) == 0 ||
            g_regex_match_simple((*vm)->programs, name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return *vm;
    return NULL;
}

const struct importer *importer_named(const char *name, GError **error) {
    for (const struct vm *const *vm = all_vms; *vm; vm++)
        for (size_t i = 0; i < VM_MAX_IMPORTERS && (*vm)->importers[i]; i++)
            if (g_ascii_strcasecmp(name, (*vm)->importers[i]->name) == 0)
                return (*vm)->importers[i];
    g_autofree char *names = importer_names();
    (void)FAIL(error, "%s: no importer has this name; there are %s", name, names);
    return NULL;
}

static void add_to_list(GString *list, const char *name) {
    g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "", name);
}

char *vm_names(void) {
    GString *list = g_string_new(NULL);
    for (const struct vm *const *vm = all_vms; *vm; vm++)
        add_to_list(list, (*vm)->name);
    return g_string_free(list, false);
}

char *attachable_vm_names(void) {
    GString *list = g_string_new(NULL);
    for (const struct vm *const *vm = all_vms; *vm; vm++)
        if ((*vm)->attach)
            add_to_list(list, (*vm)->name);
    return g_string_free(list, false);
}

char *importer_names(void) {
    GString *list = g_string_new(NULL);
    for (const struct vm *const *vm = all_vms; *vm; vm++)
        for (size_t i = 0; i < VM_MAX_IMPORTERS && (*vm)->importers[i]; i++)
            add_to_list(list, (*vm)->importers[i]->name);
    return g_string_free(list, false);
}
