#include "viewer/base/input.h"

#include <archive.h>
#include <errno.h>
#include <unistd.h>

#include "viewer/base/error.h"

enum { BLOCK_BYTES = 64 * 1024 };

struct input {
    struct archive *archive;
    bool has_ended;
    char *failure;
};

static void end(struct input *input, bool failed) {
    const char *words = archive_error_string(input->archive);
    input->has_ended = true;
    if (!failed)
        return;
    if (words && g_str_has_prefix(words, "Error reading fd"))
        input->failure = g_strdup(g_strerror(archive_errno(input->archive)));
    else
        input->failure = g_strdup_printf("the compressed data is cut short or damaged (%s)",
                                         words ? words : "no detail");
}

struct input *input_new(int descriptor) {
    struct input *input = g_new0(struct input, 1);
    struct archive *archive = input->archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    struct archive_entry *entry = NULL;
    int result = archive_read_open_fd(archive, descriptor, BLOCK_BYTES);
    if (result == ARCHIVE_OK)
        result = archive_read_next_header(archive, &entry);
    if (result != ARCHIVE_OK)
        end(input, result != ARCHIVE_EOF);
    return input;
}

void input_free(struct input *input) {
    archive_read_free(input->archive);
    g_free(input->failure);
    g_free(input);
}

size_t input_read(struct input *input, char *bytes, size_t size) {
    /* A larger read that failed part of the way would lose the blocks that it had got. */
    la_ssize_t got =
        input->has_ended ? 0 : archive_read_data(input->archive, bytes, MIN(size, BLOCK_BYTES));
    if (got <= 0)
        end(input, got < 0);
    return (size_t)MAX(got, 0);
}

const char *input_failure(const struct input *input) {
    return input->failure;
}

bool input_is_compressed(const struct input *input) {
    return archive_filter_count(input->archive) > 1;
}

bool input_starts_compressed(int file) {
    off_t position = lseek(file, 0, SEEK_CUR);
    lseek(file, 0, SEEK_SET);
    struct input *input = input_new(file);
    bool is_compressed = input_is_compressed(input) || input->failure;
    input_free(input);
    lseek(file, position, SEEK_SET);
    return is_compressed;
}

static bool spool(struct input *input, const char *name, int plain, GError **error) {
    char bytes[BLOCK_BYTES];
    for (size_t size; (size = input_read(input, bytes, sizeof bytes)) > 0;)
        for (ssize_t done = 0, written = 0; (size_t)done < size; done += written)
            if ((written = write(plain, bytes + done, size - (size_t)done)) < 0)
                return FAIL(error, "%s: cannot expand it in %s: %s", name, g_get_tmp_dir(),
                            g_strerror(errno));
    if (input->failure && lseek(plain, 0, SEEK_CUR) == 0)
        return FAIL(error, "%s: %s", name, input->failure);
    if (input->failure)
        complain("warning: %s: %s", name, input->failure);
    lseek(plain, 0, SEEK_SET);
    return true;
}

bool input_expand(int file, const char *name, int *plain, GError **error) {
    g_autofree char *path = NULL;
    off_t position = lseek(file, 0, SEEK_CUR);
    lseek(file, 0, SEEK_SET);
    struct input *input = input_new(file);
    bool done = !input->failure || FAIL(error, "%s: %s", name, input->failure);
    *plain = -1;
    if (done && input_is_compressed(input)) {
        *plain = g_file_open_tmp("jitview-XXXXXX", &path, error);
        done = *plain >= 0 && unlink(path) == 0 && spool(input, name, *plain, error);
    }
    if (!done && *plain >= 0) {
        close(*plain);
        *plain = -1;
    }
    input_free(input);
    lseek(file, position, SEEK_SET);
    return done;
}
