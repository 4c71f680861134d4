#include "viewer/table/diff.h"

#include <math.h>

#include "viewer/base/order.h"
#include "viewer/base/pairing.h"
#include "viewer/table/sort.h"

enum side { OLD, NEW, SIDES };

/* Where one column of the two tables is, on each side and in the diff. -1 is nowhere. */
struct origin {
    int index[SIDES];
    unsigned target;
    unsigned flags;
};

struct differ {
    struct table *diff;
    const struct table *tables[SIDES];
    GArray *origins[MOST_LEVELS];
    diff_mover *move;
    void *context;
};

/* One row of either table, among its siblings of both. */
struct candidate {
    const struct row *row;
    enum side side;
    struct value
        moved; /* stands in for its key with COLUMN_MOVES, of which a level has at most one */
};

static void add_column(GArray *columns, const char *name, unsigned flags) {
    g_array_append_vals(columns, &(struct column){name, flags}, 1);
}

/* People see the old figure of what matters most, and the new one and the change of the rest. */
static void add_measurement(struct arena *arena, GArray *columns, struct column column) {
    bool headline = column.flags & (COLUMN_WEIGHT | COLUMN_RATE | COLUMN_SUMMARY);
    unsigned flags = column.flags | (column.flags & COLUMN_DERIVED ? COLUMN_DETAIL : 0);
    unsigned shown = flags & ~(COLUMN_SUM | COLUMN_WEIGHT | COLUMN_RATE);
    add_column(columns, arena_printf(arena, "%s_old", column.name),
               flags | COLUMN_OLD | (headline ? 0 : COLUMN_DETAIL));
    add_column(columns, column.name, flags);
    add_column(columns, arena_printf(arena, "%s_change", column.name), shown | COLUMN_CHANGE);
    add_column(columns, arena_printf(arena, "%s_ratio", column.name), shown | COLUMN_DETAIL);
}

static struct level plan_level(struct differ *differ, struct arena *arena, unsigned index) {
    const struct level *old = &differ->tables[OLD]->levels[index];
    const struct level *new = &differ->tables[NEW]->levels[index];
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(struct column));
    differ->origins[index] = g_array_new(FALSE, FALSE, sizeof(struct origin));
    for (unsigned i = 0; i < new->size + old->size; i++) {
        struct column column = i < new->size ? new->columns[i] : old->columns[i - new->size];
        struct origin origin = {{level_find(old, column.name), level_find(new, column.name)},
                                columns->len,
                                column.flags};
        if (i >= new->size && origin.index[NEW] >= 0)
            continue;
        g_array_append_val(differ->origins[index], origin);
        if (column.flags & COLUMN_NOT_MEASURED)
            g_array_append_val(columns, column);
        else
            add_measurement(arena, columns, column);
    }
    add_column(columns, "status", COLUMN_TEXT | COLUMN_OPTIONAL | COLUMN_EARLY);
    size_t bytes = columns->len * sizeof(struct column);
    return (struct level){.columns = memcpy(arena_allocate(arena, bytes), columns->data, bytes),
                          .size = columns->len,
                          .holds_sites = new->holds_sites,
                          .has_context = new->has_context};
}

static const GArray *origins_at(const struct differ *differ, uint32_t depth) {
    return differ->origins[table_level(differ->diff, depth) - differ->diff->levels];
}

static struct value value_at(const struct row *row, int index) {
    return row && index >= 0 ? row->values[index] : NO_VALUE;
}

void diff_compare(const struct table *diff, struct row *row) {
    const struct level *level = table_level(diff, row->depth);
    for (unsigned column = 0; column < level->size; column++) {
        struct value *values = &row->values[column];
        if (!(level->columns[column].flags & COLUMN_OLD))
            continue;
        for (int side = OLD; level->columns[column].flags & COLUMN_SUM && side < SIDES; side++)
            if (values[side].type == VALUE_NULL && value_is_number(values[!side]))
                values[side] = value_of(values[!side].type, 0);
        values[2] = value_change(values[OLD], values[NEW]);
        values[3] = value_ratio(values[OLD], values[NEW]);
    }
}

static int by_keys(gconstpointer left, gconstpointer right, gpointer context) {
    const struct candidate *a = left;
    const struct candidate *b = right;
    const GArray *origins = context;
    for (guint i = 0; i < origins->len; i++) {
        const struct origin *origin = &g_array_index(origins, struct origin, i);
        int order = origin->flags & COLUMN_MOVES ? value_compare(a->moved, b->moved)
                    : origin->flags & COLUMN_KEY
                        ? value_compare(value_at(a->row, origin->index[a->side]),
                                        value_at(b->row, origin->index[b->side]))
                        : 0;
        if (order != 0)
            return order;
    }
    return 0;
}

static int by_keys_and_serial(gconstpointer left, gconstpointer right, gpointer origins) {
    int order = by_keys(left, right, origins);
    return order ? order
                 : COMPARE(((const struct candidate *)left)->row->serial,
                           ((const struct candidate *)right)->row->serial);
}

static uint64_t place_of(const struct candidate *candidate, const GArray *origins) {
    for (guint i = 0; i < origins->len; i++) {
        const struct origin *origin = &g_array_index(origins, struct origin, i);
        if (origin->flags & COLUMN_PLACE)
            return value_at(candidate->row, origin->index[candidate->side]).magnitude;
    }
    return 0;
}

static void fill(const struct differ *differ, struct row *row, const struct row *old,
                 const struct row *new);

static void add_namesakes(const struct differ *differ, struct row *parent, GArray **namesakes) {
    pair_namesakes(namesakes[OLD], namesakes[NEW]);
    for (guint i = 0; i < namesakes[NEW]->len; i++) {
        const struct namesake *new = &g_array_index(namesakes[NEW], struct namesake, i);
        fill(differ, table_add(differ->diff, parent), new->partner ? new->partner->item : NULL,
             new->item);
    }
    for (guint i = 0; i < namesakes[OLD]->len; i++) {
        const struct namesake *old = &g_array_index(namesakes[OLD], struct namesake, i);
        if (!old->partner)
            fill(differ, table_add(differ->diff, parent), old->item, NULL);
    }
    g_array_set_size(namesakes[OLD], 0);
    g_array_set_size(namesakes[NEW], 0);
}

static struct value moved_key(const struct differ *differ, const struct row *row, enum side side) {
    const struct level *level = table_level(differ->tables[side], row->depth);
    for (unsigned i = 0; i < level->size; i++)
        if (level->columns[i].flags & COLUMN_MOVES)
            return side == OLD
                       ? differ->move(differ->context, row, &level->columns[i], row->values[i])
                       : row->values[i];
    return NO_VALUE;
}

static void add_children(const struct differ *differ, struct row *row,
                         const struct row *const *twins) {
    const GArray *origins = origins_at(differ, row->depth + 1);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    for (enum side side = OLD; side < SIDES; side++)
        for (const struct row *child = twins[side] ? twins[side]->first_child : NULL; child;
             child = child->next)
            g_array_append_vals(
                all, &(struct candidate){child, side, moved_key(differ, child, side)}, 1);
    g_array_sort_with_data(all, by_keys_and_serial, (gpointer)origins);
    g_autoptr(GArray) old = g_array_new(FALSE, FALSE, sizeof(struct namesake));
    g_autoptr(GArray) new = g_array_new(FALSE, FALSE, sizeof(struct namesake));
    GArray *namesakes[SIDES] = {old, new};
    for (guint i = 0; i < all->len; i++) {
        const struct candidate *candidate = &g_array_index(all, struct candidate, i);
        struct namesake namesake = {place_of(candidate, origins), (void *)candidate->row, NULL};
        g_array_append_val(namesakes[candidate->side], namesake);
        if (i + 1 == all->len || by_keys(candidate, candidate + 1, (gpointer)origins) != 0)
            add_namesakes(differ, row, namesakes);
    }
}

/* Either twin may be NULL. */
static void fill(const struct differ *differ, struct row *row, const struct row *old,
                 const struct row *new) {
    const GArray *origins = origins_at(differ, row->depth);
    for (guint i = 0; i < origins->len; i++) {
        const struct origin *origin = &g_array_index(origins, struct origin, i);
        struct value before = value_at(old, origin->index[OLD]);
        struct value after = value_at(new, origin->index[NEW]);
        if (origin->flags & COLUMN_NOT_MEASURED) {
            row->values[origin->target] = new ? after : before;
        } else {
            row->values[origin->target] = before;
            row->values[origin->target + 1] = after;
        }
    }
    const struct level *level = table_level(differ->diff, row->depth);
    bool is_new = !old && !level->has_context;
    row->values[level->size - 1] = value_text(is_new ? "new" : !new ? "vanished" : NULL);
    row->is_never_cold = new &&new->is_never_cold;
    diff_compare(differ->diff, row);
    row->hidden = (!old || old->hidden) && (!new || new->hidden);
    row->subject = new ? new->subject : NULL;
    row->subject_kind = new ? new->subject_kind : 0;
    if ((old && old->first_child) || (new &&new->first_child))
        add_children(differ, row, (const struct row *[]){old, new});
}

static long double size_of_change(const struct level *level, const struct row *row) {
    long double size = 0;
    for (const struct column *old = level->columns; old < level->columns + level->size; old++) {
        const struct value *values = &row->values[old - level->columns];
        if (old->flags & COLUMN_OLD && old->flags & COLUMN_WEIGHT)
            size = fmaxl(size, fabsl(value_number(values[NEW]) - value_number(values[OLD])));
    }
    return size;
}

static int by_change(gconstpointer left, gconstpointer right, gpointer level) {
    return COMPARE(size_of_change(level, *(struct row *const *)right),
                   size_of_change(level, *(struct row *const *)left));
}

struct table *table_diff(struct table *old, struct table *new, diff_mover *move, void *context) {
    struct differ differ = {.tables = {old, new}, .move = move, .context = context};
    struct level levels[MOST_LEVELS];
    for (unsigned i = 0; i < new->level_count; i++)
        levels[i] = plan_level(&differ, &new->arena, i);
    struct table *diff = differ.diff = table_new(levels, new->level_count);
    diff->is_diff = true;
    diff->lead = new->lead;
    diff->hottest_site = MAX(old->hottest_site, new->hottest_site);
    diff->total_is_the_point = new->total_is_the_point;
    diff->layout = new->layout == LAYOUT_SECTIONS ? LAYOUT_SECTIONS : LAYOUT_GRID;
    for (guint i = 0; i < new->notes->len; i++)
        table_note(diff, new->notes->pdata[i]);
    g_ptr_array_add(diff->sources, old);
    g_ptr_array_add(diff->sources, new);
    fill(&differ, diff->root, old->root, new->root);
    table_finish(diff);
    for (struct row *row = diff->root; row; row = row_next(row, true))
        row_sort_children(row, by_change, table_level(diff, row->depth + 1));
    for (unsigned i = 0; i < new->level_count; i++)
        g_array_unref(differ.origins[i]);
    return diff;
}
