/* The tree table: typed columns, rows, child rows and a total. Every view is one. */
#ifndef VIEWER_TABLE_TABLE_H
#define VIEWER_TABLE_TABLE_H

#include "viewer/base/arena.h"
#include "viewer/table/value.h"

enum column_flag {
    /* What it is. A column with none of the first four is a measurement, and diffs compare it. */
    COLUMN_TEXT = 1 << 0,
    COLUMN_KEY = 1 << 1,   /* matches a row with its twin in another run */
    COLUMN_PLACE = 1 << 2, /* rows with equal keys match in order of this number */
    COLUMN_LABEL = 1 << 3,
    COLUMN_SUM = 1 << 4,    /* adds up, and is 0 in a run that lacks the row */
    COLUMN_WEIGHT = 1 << 5, /* says how much a row matters, for diffs and --min-count */
    COLUMN_RATE = 1 << 6,   /* a percentage that is best at 100 */

    /* Where it is shown. */
    COLUMN_OPTIONAL = 1 << 7,   /* to people, only if some row has a value */
    COLUMN_DETAIL = 1 << 8,     /* to programs only */
    COLUMN_SUMMARY = 1 << 9,    /* in the total only */
    COLUMN_ATTRIBUTE = 1 << 10, /* only in rows that have a value; people see these as one column */
    COLUMN_WIDE = 1 << 11,      /* long text, which goes last */
    COLUMN_EARLY = 1 << 12,     /* next to the row's name */
    COLUMN_DERIVED = 1 << 13,   /* follows from the others, so people do not see it in a diff */

    /* In a diff, each measurement is four neighbours: old, itself, change and ratio. */
    COLUMN_OLD = 1 << 14,
    COLUMN_CHANGE = 1 << 15,

    COLUMN_MOVES = 1 << 16, /* a key that an edit to the program may change; see diff.h */

    COLUMN_NAME = COLUMN_TEXT | COLUMN_KEY,
    COLUMN_COUNT = COLUMN_SUM | COLUMN_WEIGHT,
    COLUMN_NOT_MEASURED = COLUMN_TEXT | COLUMN_KEY | COLUMN_PLACE | COLUMN_LABEL,
};

struct column {
    const char *name;
    unsigned flags;
};

/* The rows at one depth. The first column names a row. */
struct level {
    const struct column *columns;
    unsigned size;
    const char *order[3]; /* columns to sort by, then the keys; with none, rows stay as added */
    bool holds_sites;
    bool has_context; /* rows that are listed only for their neighbours; a diff calls none new */
};

#define LEVEL(array, ...)                                                                          \
    ((struct level){.columns = array, .size = G_N_ELEMENTS(array), __VA_ARGS__})

struct row {
    struct row *parent;
    struct row *first_child;
    struct row *next;
    const void *subject; /* what the row stands for, of a kind that the views define */
    uint32_t depth;      /* 0 for the root, 1 for a top row */
    uint32_t serial;     /* tells apart, in a diff, rows with the same keys and place */
    uint8_t subject_kind;
    bool hidden; /* with all below it; totals still include it */
    bool unfolded;
    bool is_never_cold; /* its count says little of its weight */
    struct value values[];
};

enum layout { LAYOUT_GRID, LAYOUT_SECTIONS, LAYOUT_LANES, LAYOUT_PARAGRAPHS };
enum { MOST_LEVELS = 3, MOST_COLUMNS = 256, MOST_COLUMNS_IN_A_DIFF = 2 * 4 * MOST_COLUMNS + 1 };

struct table {
    struct arena arena;
    struct level levels[MOST_LEVELS]; /* the last goes on for deeper rows */
    unsigned level_count;
    struct row *root; /* its children are the top rows, and its values are the total */
    enum layout layout;
    const char *lead; /* a sentence to read before the rows, or NULL */
    GPtrArray *notes;
    GHashTable *groups;
    GPtrArray *sources; /* tables whose texts this one borrows */
    uint64_t hottest_site;
    uint64_t min_count;
    bool is_diff;
    bool is_filtered;
    bool total_is_the_point; /* so even CSV has a line for it */
};

/* The columns must outlive the table. */
struct table *table_new(const struct level *levels, unsigned level_count);
void table_free(struct table *table);

/* A row of nulls. table_finish puts rows in order. */
struct row *table_add(struct table *table, struct row *parent);

/* The child of `parent` that these two keys gave before, or else a new one. */
struct row *table_group(struct table *table, struct row *parent, const void *key, uint64_t subkey);

/* Adds the top rows up into the total, where the total has no value yet. */
void table_add_up(struct table *table);

/* A sentence for the reader. It is not copied, and is kept once. */
void table_note(struct table *table, const char *note);

static inline const struct level *table_level(const struct table *table, uint32_t depth) {
    return &table->levels[CLAMP(depth, 1, table->level_count) - 1];
}

/* In either letter case. -1 if there is none. */
int level_find(const struct level *level, const char *name);
bool table_has_column(const struct table *table, const char *name);

/* Null if the row has no such column. */
struct value row_value(const struct table *table, const struct row *row, const char *column);

/* Whether the column belongs in this row, the total or another, in output for programs. */
bool row_has_column(const struct row *row, const struct column *column, struct value value);

/* Saturates. A null adds nothing, and takes the type of what is added to it. */
void row_add(struct row *row, unsigned column, struct value amount);
void row_raise(struct row *row, unsigned column, struct value candidate);

/* Sets `share` in every row from `count`, as a part of the parent's, where both have them. */
void table_share_out(struct table *table);

/* The row after this one, parents first. row_next_shown passes over hidden rows. */
struct row *row_next(const struct row *row, bool descend);
struct row *row_next_shown(const struct row *row, bool descend);

/* NOLINTBEGIN(bugprone-macro-parentheses): each declares its first argument */
#define FOR_EACH_ROW(name, table)                                                                  \
    for (struct row *name = row_next((table)->root, true); name; name = row_next(name, true))
#define FOR_EACH_SHOWN_ROW(name, table)                                                            \
    for (struct row *name = row_next_shown((table)->root, true); name;                             \
         name = row_next_shown(name, true))
#define FOR_EACH_CHILD(name, parent)                                                               \
    for (struct row *name = (parent)->first_child; name; name = name->next)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
