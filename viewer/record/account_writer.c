#include "viewer/record/account_writer.h"

#include <glib.h>

#include "format/catalog.h"

struct account_writer {
    struct trace_catalog catalog;
    struct trace_writer writer;
};

static bool write_bytes(void *file, const char *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size;
}

struct account_writer *account_begin(FILE *trace, uint64_t start_unix_ns) {
    struct account_writer *account = g_new0(struct account_writer, 1);
    trace_writer_init(&account->writer, write_bytes, trace);
    trace_write(&account->writer,
                &(struct trace_event){TRACE_HEADER, .header = {.start_unix_ns = start_unix_ns,
                                                               .flags = TRACE_ACCOUNT}});
    return account;
}

uint32_t account_define(struct account_writer *account, const struct trace_event *event) {
    struct trace_entry *entry = trace_catalog_define(&account->catalog, event);
    if (!entry)
        g_error("out of memory");
    trace_catalog_write(&account->catalog, &account->writer);
    return entry->event.ref;
}

void account_count(struct account_writer *account, uint64_t time, struct trace_cell cell,
                   uint64_t value) {
    uint32_t ref = account_define(account, &(struct trace_event){TRACE_CELL, .cell = cell});
    trace_write_count(&account->writer, time, ref, value);
}

void account_end(struct account_writer *account, uint64_t time) {
    trace_write(&account->writer, &(struct trace_event){TRACE_END, .end = {time}});
    trace_writer_flush(&account->writer);
    trace_catalog_clear(&account->catalog);
    g_free(account);
}
