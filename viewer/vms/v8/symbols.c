#include "viewer/vms/v8/symbols.h"

#include <elf.h>
#include <string.h>

#include "viewer/base/order.h"

enum { MOST_MODULES = 4096 };

struct function_symbol {
    uint64_t start;
    uint64_t size;
    const char *name; /* in the mapped file */
};

/* Reading Node's own symbols takes tens of milliseconds, so a file is read once for all logs. */
struct symbol_file {
    GMappedFile *mapping;
    GArray *functions; /* by address */
};

struct module {
    const char *path;
    uint64_t bias;
    uint64_t start;
    uint64_t end;
};

struct symbols {
    GArray *modules;
};

struct symbols *symbols_new(void) {
    struct symbols *symbols = g_new(struct symbols, 1);
    symbols->modules = g_array_new(false, false, sizeof(struct module));
    return symbols;
}

void symbols_free(struct symbols *symbols) {
    g_array_unref(symbols->modules);
    g_free(symbols);
}

static struct module *module_at(const struct symbols *symbols, uint64_t address) {
    for (guint i = 0; i < symbols->modules->len; i++) {
        struct module *module = &g_array_index(symbols->modules, struct module, i);
        if (address >= module->start && address < module->end)
            return module;
    }
    return NULL;
}

void symbols_add_module(struct symbols *symbols, const char *path, uint64_t bias, uint64_t start,
                        uint64_t end) {
    struct module module = {g_intern_string(path), bias, start, end};
    struct module *known = module_at(symbols, start);
    if (known)
        *known = module;
    else if (symbols->modules->len < MOST_MODULES)
        g_array_append_val(symbols->modules, module);
}

/* NULL unless the part lies within the file, and is aligned. */
static const void *part_of(GMappedFile *file, uint64_t offset, uint64_t size, size_t alignment) {
    uint64_t length = g_mapped_file_get_length(file);
    return offset < length && size <= length - offset && offset % alignment == 0
               ? g_mapped_file_get_contents(file) + offset
               : NULL;
}

static void read_table(struct symbol_file *file, const Elf64_Shdr *table, const Elf64_Shdr *texts) {
    const Elf64_Sym *entries = part_of(file->mapping, table->sh_offset, table->sh_size, 8);
    const char *names = part_of(file->mapping, texts->sh_offset, texts->sh_size, 1);
    if (!entries || !names || texts->sh_size == 0 || names[texts->sh_size - 1] != '\0')
        return;
    for (const Elf64_Sym *entry = entries; entry < entries + table->sh_size / sizeof *entry;
         entry++)
        if (ELF64_ST_TYPE(entry->st_info) == STT_FUNC && entry->st_size > 0 &&
            entry->st_name < texts->sh_size)
            g_array_append_vals(
                file->functions,
                &(struct function_symbol){entry->st_value, entry->st_size, names + entry->st_name},
                1);
}

static int by_start(const void *left, const void *right) {
    return COMPARE(((const struct function_symbol *)left)->start,
                   ((const struct function_symbol *)right)->start);
}

/* The full table has all that the dynamic one has, but a stripped file lacks it. */
static void read_functions(struct symbol_file *file) {
    const Elf64_Ehdr *header = part_of(file->mapping, 0, sizeof *header, 8);
    if (!header || memcmp(header->e_ident, ELFMAG "\2", SELFMAG + 1) != 0)
        return;
    const Elf64_Shdr *sections =
        part_of(file->mapping, header->e_shoff, header->e_shnum * sizeof *sections, 8);
    const Elf64_Shdr *table = NULL;
    for (int i = 0; sections && i < header->e_shnum; i++)
        if (sections[i].sh_type == SHT_SYMTAB || (sections[i].sh_type == SHT_DYNSYM && !table))
            table = &sections[i];
    if (table && table->sh_link < header->e_shnum)
        read_table(file, table, &sections[table->sh_link]);
    g_array_sort(file->functions, by_start);
}

static const GArray *functions_in(const char *path) {
    static GHashTable *files;
    if (!files)
        files = g_hash_table_new(NULL, NULL);
    struct symbol_file *file = g_hash_table_lookup(files, path);
    if (file)
        return file->functions;
    file = g_new0(struct symbol_file, 1);
    file->functions = g_array_new(false, false, sizeof(struct function_symbol));
    g_hash_table_insert(files, (gpointer)path, file);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        (file->mapping = g_mapped_file_new(path, false, NULL)))
        read_functions(file);
    return file->functions;
}

struct symbol symbol_at(struct symbols *symbols, uint64_t address) {
    const struct module *module = module_at(symbols, address);
    if (!module)
        return (struct symbol){0};
    const GArray *array = functions_in(module->path);
    const struct function_symbol *functions = (const void *)array->data;
    address -= module->bias;
    FIND_FIRST(after, array->len, functions[after].start <= address);
    bool is_inside = after > 0 && address - functions[after - 1].start < functions[after - 1].size;
    return (struct symbol){is_inside ? functions[after - 1].name : NULL, module->path};
}

/* A C++ name is "_Z", then letters that qualify it, then parts that each start with their length.
 * The first template argument ends what is shown. */
char *symbol_readable(const char *name) {
    if (!g_str_has_prefix(name, "_Z"))
        return g_strndup(name, strcspn(name, "."));
    GString *out = g_string_new(NULL);
    const char *at = name + 2 + strspn(name + 2, "ZNKL");
    bool is_nested = memchr(name, 'N', (size_t)(at - name));
    for (char *part = NULL; g_ascii_isdigit(*at) && (is_nested || out->len == 0);) {
        uint64_t length = g_ascii_strtoull(at, &part, 10);
        length = strnlen(part, length);
        if (!g_str_has_prefix(part, "_GLOBAL__N"))
            g_string_append_len(g_string_append(out, out->len > 0 ? "::" : ""), part,
                                (gssize)length);
        at = part + length + (part[length] == 'L');
    }
    return g_string_free(out->len > 0 ? out : g_string_assign(out, name), false);
}
