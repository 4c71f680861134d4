/* libruby does not export the counters, but it does export a function that raises one by name. So
 * this raises it, sees which word of the library's data has moved, and lowers that word again. */
#include "recorder/vms/ruby/yjit_counters.h"

#include <link.h>

#include "recorder/vms/common/memory.h"
#include "recorder/vms/ruby/internals.h"

/* Other threads change a few words too, but not by just this much in the same microseconds. */
enum { STEP = 5, MOST_COUNTERS = 1024 };

static struct region {
    uint64_t *words;
    size_t count;
} searched;

static int take_data_of_ruby(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size, (void)unused;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        uintptr_t start = library->dlpi_addr + library->dlpi_phdr[i].p_vaddr;
        uintptr_t end = start + library->dlpi_phdr[i].p_memsz;
        uintptr_t known = (uintptr_t)&rb_yjit_enabled_p;
        if (library->dlpi_phdr[i].p_type == PT_LOAD && start <= known && known < end) {
            start += -start % sizeof(uint64_t);
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): ELF gives addresses as numbers */
            searched = (struct region){(uint64_t *)start, (end - start) / sizeof(uint64_t)};
        }
    }
    return searched.words != NULL;
}

/* The counters are one struct, so the others are near the first that is found. */
static void narrow_to(size_t index) {
    size_t first = index > MOST_COUNTERS ? index - MOST_COUNTERS : 0;
    size_t end = index + MOST_COUNTERS < searched.count ? index + MOST_COUNTERS : searched.count;
    searched = (struct region){searched.words + first, end - first};
}

static const uint64_t *address_of(const char *name) {
    bool is_first = !searched.words;
    if (is_first && !dl_iterate_phdr(take_data_of_ruby, NULL))
        return NULL;
    uint64_t *before = allocate(searched.count * sizeof *before);
    if (!before)
        return NULL;
    memcpy(before, searched.words, searched.count * sizeof *before);
    for (int i = 0; i < STEP; i++)
        rb_yjit_incr_counter(name);
    size_t found = 0;
    size_t matches = 0;
    for (size_t i = 0; i < searched.count; i++)
        if (searched.words[i] - before[i] == STEP) {
            found = i;
            matches++;
        }
    free(before);
    if (matches != 1)
        return NULL;
    uint64_t *address = &searched.words[found];
    *address -= STEP;
    if (is_first)
        narrow_to(found);
    return address;
}

bool yjit_counter_find(struct yjit_counter *counter, const char *name) {
    const uint64_t *address = address_of(name);
    char *copy = address ? strdup(name) : NULL;
    if (copy)
        *counter = (struct yjit_counter){.name = copy, .address = address, .seen = *address};
    return copy != NULL;
}
