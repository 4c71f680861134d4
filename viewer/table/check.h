/* A check, VIEW[ROW]....COLUMN OP VALUE, and its verdict on a table. */
#ifndef VIEWER_TABLE_CHECK_H
#define VIEWER_TABLE_CHECK_H

#include "viewer/table/table.h"

struct check {
    char *text;
    char *view;
    GPtrArray *globs; /* one for each level down */
    char *column;
    unsigned holds_when; /* a set of less, equal and greater */
    char *wanted;
    bool wants_number;
    long double number;
    enum quantity_unit unit;
};

struct check *check_parse(const char *text, GError **error);
void check_free(gpointer data);

/* Adds a check for each line that is not blank or a comment. There must be one. */
bool checks_read(const char *path, GPtrArray *checks, GError **error);

struct verdict {
    size_t found;
    GPtrArray *at_fault; /* of struct row; the caller frees it */
    struct value lowest;
    struct value highest;
};

/* False if the check makes no sense for this table, whatever its values. */
bool check_apply(const struct check *check, const struct table *table, struct verdict *verdict,
                 GError **error);

#endif
