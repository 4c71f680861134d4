/* A library calls an imported function through a slot that the loader fills in. Its relocations say
 * which slot is which function's. */
#include "recorder/vms/common/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers */

struct range {
    const struct link_map *library;
    uintptr_t start, end;
};

/* The loader makes the whole pages of this segment read-only once it has filled them in. */
static int find_read_only(struct dl_phdr_info *library, size_t size, void *found) {
    (void)size;
    struct range *range = found;
    uintptr_t page_mask = -(uintptr_t)getpagesize();
    for (int i = 0; library->dlpi_addr == range->library->l_addr && i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_GNU_RELRO) {
            range->start = (library->dlpi_addr + segment->p_vaddr) & page_mask;
            range->end = (library->dlpi_addr + segment->p_vaddr + segment->p_memsz) & page_mask;
        }
    }
    return 0;
}

static uintptr_t value_of(const struct link_map *library, int tag) {
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

static bool redirect_in(const struct link_map *library, int table_tag, int size_tag,
                        struct import import) {
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)value_of(library, DT_SYMTAB);
    const char *names = (const char *)value_of(library, DT_STRTAB);
    const Elf64_Rela *table = (const Elf64_Rela *)value_of(library, table_tag);
    if (!symbols || !names || !table)
        return false;
    bool is_found = false;
    for (size_t i = 0, count = value_of(library, size_tag) / sizeof *table; i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        if (strcmp(names + symbol->st_name, import.name) == 0) {
            *(any_function * _Atomic *)(library->l_addr + table[i].r_offset) = import.replacement;
            is_found = true;
        }
    }
    return is_found;
}

bool imports_redirect(const void *address, const struct import *imports, size_t count) {
    struct range fixed = {0};
    if (sizeof address != sizeof(Elf64_Addr) ||
        !dladdr1(address, &(Dl_info){0}, (void **)&fixed.library, RTLD_DL_LINKMAP))
        return false;
    dl_iterate_phdr(find_read_only, &fixed);
    if (mprotect((void *)fixed.start, fixed.end - fixed.start, PROT_READ | PROT_WRITE) != 0)
        return false;
    bool is_found = false;
    for (size_t i = 0; i < count; i++) {
        is_found |= redirect_in(fixed.library, DT_RELA, DT_RELASZ, imports[i]);
        is_found |= redirect_in(fixed.library, DT_JMPREL, DT_PLTRELSZ, imports[i]);
    }
    mprotect((void *)fixed.start, fixed.end - fixed.start, PROT_READ);
    return is_found;
}

/* NOLINTEND(performance-no-int-to-ptr) */
