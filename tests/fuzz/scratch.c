#include "tests/fuzz/scratch.h"

#include <stdlib.h>
#include <unistd.h>

#include "viewer/model/source.h"

/* msgpack-c asks for room for as many items as an array claims, and touches none of it. ASan would,
 * so such a request fails here, which the reader takes as damage. One of the viewer's own aborts.
 */
const char *__asan_default_options(void) {
    return "allocator_may_return_null=1:max_allocation_size_mb=64";
}

static char *folder;

static void remove_folder(void) {
    rmdir(folder);
}

char *scratch_path(const char *name) {
    if (!folder) {
        folder = g_dir_make_tmp("jitstat-fuzz-XXXXXX", NULL);
        g_assert_nonnull(folder);
        atexit(remove_folder);
    }
    return g_build_filename(folder, name, NULL);
}

char *scratch_file(const char *name, const uint8_t *bytes, size_t size) {
    char *path = scratch_path(name);
    g_assert_true(g_file_set_contents_full(path, (const char *)bytes, (gssize)size,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

GPtrArray *scratch_sources(const char *path) {
    GPtrArray *sources = g_ptr_array_new_with_free_func(source_free);
    g_ptr_array_add(sources, source_new(path, NULL));
    g_assert_nonnull(sources->pdata[0]);
    return sources;
}
