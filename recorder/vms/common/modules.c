#include "recorder/vms/common/modules.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

enum { MOST_MODULES = 2048 };

/* An entry never changes once `count` covers it, but for the number of its latest listing. */
static struct entry {
    struct module module;
    _Atomic uint64_t listed_in;
} entries[MOST_MODULES];
static atomic_size_t count;
static _Atomic uint64_t listings; /* that are complete */

static struct entry *entry_for(uintptr_t start, uintptr_t size, const char *path) {
    for (struct entry *entry = entries; entry < entries + count; entry++)
        if (entry->module.start == start && entry->module.size == size &&
            strcmp(entry->module.path, path) == 0)
            return entry;
    char *copy = count < MOST_MODULES ? strdup(path) : NULL;
    if (!copy)
        return NULL;
    entries[count].module = (struct module){copy, start, size};
    return &entries[count++];
}

static const uint8_t *unwind_index_of(const struct dl_phdr_info *library) {
    for (int i = 0; i < library->dlpi_phnum; i++)
        if (library->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME)
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): ELF gives addresses as numbers */
            return (const uint8_t *)(library->dlpi_addr + library->dlpi_phdr[i].p_vaddr);
    return NULL;
}

static int note_library(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size, (void)unused;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        struct entry *entry = segment->p_type == PT_LOAD && segment->p_flags & PF_X
                                  ? entry_for(library->dlpi_addr + segment->p_vaddr,
                                              segment->p_memsz, library->dlpi_name)
                                  : NULL;
        if (entry && listings == 0)
            entry->module.unwind_index = unwind_index_of(library);
        if (entry)
            entry->listed_in = listings + 1;
    }
    return 0;
}

static int count_changes(struct dl_phdr_info *library, size_t size, void *changes) {
    (void)size;
    *(uint64_t *)changes = library->dlpi_adds + library->dlpi_subs;
    return 1;
}

/* The handle that dlopen gives is never closed. It is asked for outside dl_iterate_phdr, since the
 * two take the loader's locks in opposite orders. */
static void keep_loaded(struct module *module) {
    if (*module->path && !dlopen(module->path, RTLD_LAZY | RTLD_NOLOAD))
        module->unwind_index = NULL;
}

void modules_update(void) {
    static uint64_t changes_seen;
    uint64_t changes = 0;
    dl_iterate_phdr(count_changes, &changes);
    if (changes == changes_seen)
        return;
    changes_seen = changes;
    dl_iterate_phdr(note_library, NULL);
    for (size_t i = 0; listings == 0 && i < count; i++)
        keep_loaded(&entries[i].module);
    listings++;
}

const struct module *modules_find(const void *pc) {
    for (size_t i = 0, listed = listings > 0 ? count : 0; i < listed; i++)
        if ((uintptr_t)pc - entries[i].module.start < entries[i].module.size &&
            entries[i].listed_in >= listings)
            return &entries[i].module;
    return NULL;
}
