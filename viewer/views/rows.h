/* Rows and columns that several views have in common. */
#ifndef VIEWER_VIEWS_ROWS_H
#define VIEWER_VIEWS_ROWS_H

#include "viewer/model/samples.h"
#include "viewer/model/site_facts.h"
#include "viewer/views/view.h"

/* clang-format off */

/* A level of methods starts with these, and one of sites with the next. */
#define METHOD_COLUMNS                                                                             \
    {"name", COLUMN_NAME}, {"unit", COLUMN_NAME | COLUMN_WIDE},                                    \
    {"line", COLUMN_PLACE | COLUMN_DETAIL},                                                        \
    {"stale", COLUMN_TEXT | COLUMN_OPTIONAL | COLUMN_WIDE}, {"sampled", COLUMN_TEXT | COLUMN_DETAIL}
enum { METHOD_NAME, METHOD_UNIT, METHOD_LINE, METHOD_STALE, METHOD_SAMPLED, METHOD_COLUMN_COUNT };

#define BC_INDEX_COLUMN {"bcIndex", COLUMN_KEY | COLUMN_MOVES}

/* For a level whose rows are the lines of one method or file. */
#define LINE_KEY_COLUMN {"line", COLUMN_KEY | COLUMN_PLACE | COLUMN_MOVES}

#define SITE_COLUMNS(line_flags)                                                                   \
    BC_INDEX_COLUMN, {"bytecode", COLUMN_NAME}, {"line", COLUMN_PLACE | (line_flags)}
enum { SITE_INDEX, SITE_BYTECODE, SITE_LINE, SITE_COLUMN_COUNT };

#define HIT_COLUMNS                                                                                \
    {"count", COLUMN_COUNT}, {"fast", COLUMN_SUM | COLUMN_DERIVED}, {"slow", COLUMN_COUNT},        \
    {"typerate", COLUMN_RATE}
enum { HIT_COUNT, HIT_FAST, HIT_SLOW, HIT_TYPERATE, HIT_COLUMN_COUNT };

/* clang-format on */

void row_link(struct row *row, enum subject kind, const void *subject);

/* `method` is NULL for sites that have none. */
void row_set_method(struct row *row, const struct model *model, const struct method *method);
void row_set_site(struct row *row, const struct site *site);

/* The top row for a method, made if need be. */
struct row *method_row(struct table *table, const struct model *model, const struct method *method);

/* Labels a method's row and the table, if the cell holds samples. */
void row_note_samples(struct table *table, struct row *method, const struct cell *cell);

/* Adds to the four HIT_COLUMNS that start at `first`. */
void row_add_hits(struct row *row, unsigned first, uint64_t fast, uint64_t slow);

struct value value_bc_index(const struct site *site);
struct value value_line(uint32_t line);
struct value value_unless_empty(const char *text);
enum value_type type_of_unit(enum trace_unit unit);
const char *unit_name(enum value_type type);

/* A weight as a time or a size: null where it is a bare number of samples. */
struct value value_of_weight(const struct model *model, struct lens lens, uint64_t weight);

/* Says what the figures are samples of, and what those leave out. */
void table_note_samples(struct table *table, const struct model *model, struct lens lens);

/* Says so if hits were counted only part of the time. */
void table_note_sampled_hits(struct table *table, const struct model *model);

/* Sets the columns name, unit and line, which start the row, for a method or a stand-in. */
void row_set_frame(struct row *row, const struct method *method);
#define FRAME_COLUMNS                                                                              \
    {"name", COLUMN_NAME}, {"unit", COLUMN_NAME | COLUMN_WIDE}, {                                  \
        "line", COLUMN_PLACE | COLUMN_DETAIL                                                       \
    }
enum { FRAME_COLUMN_COUNT = 3 };

/* The unit as programs want it, or only its file's name, which is as much as people need. */
struct value value_of_unit(const struct method *method, const struct view_options *options);

#endif
