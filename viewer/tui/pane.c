#include "viewer/tui/pane.h"

#include <math.h>

#include "viewer/base/hash.h"
#include "viewer/table/filter.h"

enum { WHEEL_LINES = 3 };

void pane_init(struct pane *pane, struct desk *desk, const struct view *view) {
    const struct report_options *options = &desk->options->report;
    *pane =
        (struct pane){.desk = desk,
                      .request = {view->name, view, 0},
                      .options = *options,
                      .first_depth = 1,
                      .filter = g_strdup(options->filter),
                      .sort = g_strdup(options->sort),
                      .toggled = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                      .column_ends = g_array_new(FALSE, TRUE, sizeof(int))};
    if (pane->options.hiding == HIDE_BY_DEFAULT)
        pane->options.hiding = HIDE_NOTHING;
}

void pane_forget(struct pane *pane) {
    g_clear_pointer(&pane->table, table_free);
    g_clear_pointer(&pane->grid, grid_free);
    g_clear_pointer(&pane->lines, g_array_unref);
    g_clear_pointer(&pane->widths, g_free);
}

void pane_clear(struct pane *pane) {
    pane_forget(pane);
    g_free(pane->filter);
    g_free(pane->search);
    g_free(pane->sort);
    g_hash_table_unref(pane->toggled);
    g_array_unref(pane->column_ends);
}

static const struct line *line_at(const struct pane *pane, int index) {
    return &g_array_index(pane->lines, struct line, index);
}

static const struct row *top_row(const struct pane *pane) {
    const struct row *root = pane->table->root;
    return pane->first_depth > 1 && root->first_child ? root->first_child : root;
}

static uint64_t identity_of(const struct pane *pane, const struct row *row, uint64_t above) {
    const struct level *level = table_level(pane->table, row->depth);
    for (unsigned i = 0; i < level->size; i++) {
        struct value value = row->values[i];
        if (level->columns[i].flags & (COLUMN_KEY | COLUMN_PLACE))
            above = hash_add(
                above, 1 + (value.type == VALUE_TEXT ? g_str_hash(value.text) : value.magnitude));
    }
    return above;
}

bool pane_is_unfolded(const struct pane *pane, const struct line *line) {
    return line->row->first_child &&
           (line->row->depth <= pane->unfolded_depth || line->row->unfolded) !=
               g_hash_table_contains(pane->toggled, &line->identity);
}

static void toggle(struct pane *pane, uint64_t identity) {
    if (!g_hash_table_remove(pane->toggled, &identity))
        g_hash_table_add(pane->toggled, g_memdup2(&identity, sizeof identity));
}

static void list_children(struct pane *pane, const struct row *parent, uint64_t above) {
    FOR_EACH_CHILD (row, parent) {
        if (row->hidden)
            continue;
        struct line line = {row, identity_of(pane, row, above)};
        g_array_append_val(pane->lines, line);
        if (pane_is_unfolded(pane, &line))
            list_children(pane, row, line.identity);
    }
}

static void select_line(struct pane *pane, int index) {
    pane->selected = MAX(MIN(index, (int)pane->lines->len - 1), 0);
    if (pane->lines->len > 0)
        pane->selected_identity = line_at(pane, pane->selected)->identity;
}

/* The selection stays on its row, and on its line of the screen. */
static void list_rows(struct pane *pane) {
    g_array_set_size(pane->lines, 0);
    list_children(pane, top_row(pane), 0);
    int found = -1;
    for (int i = 0; i < (int)pane->lines->len; i++)
        if (line_at(pane, i)->identity == pane->selected_identity &&
            (found < 0 || i <= pane->selected))
            found = i;
    if (found >= 0)
        pane->top += found - pane->selected;
    select_line(pane, found >= 0 ? found : pane->selected);
}

long double pane_weight(const struct pane *pane, const struct row *row) {
    const struct level *level = table_level(pane->table, row->depth);
    for (unsigned i = 0; i < level->size; i++) {
        unsigned flags = level->columns[i].flags;
        if (flags & COLUMN_WEIGHT && value_is_number(row->values[i]))
            return fabsl(value_number(row->values[flags & COLUMN_OLD ? i + 2 : i]));
    }
    return 0;
}

void pane_prepare(struct pane *pane) {
    if (pane->table)
        return;
    const struct loader *loader = pane->desk->loader;
    pane->options.filter = pane->filter;
    pane->options.sort = pane->sort;
    pane->options.view.lens = pane->desk->lens;
    pane->table =
        report_build(pane->request, loader_model(loader), loader_baseline(loader), &pane->options);
    pane->grid = grid_new(pane->table, pane->first_depth, MEDIUM_SCREEN);
    pane->lines = g_array_new(FALSE, FALSE, sizeof(struct line));
    pane->heaviest = 0;
    pane->is_tree = false;
    FOR_EACH_CHILD (row, top_row(pane)) {
        pane->heaviest = fmaxl(pane->heaviest, pane_weight(pane, row));
        pane->is_tree |= row->first_child != NULL;
    }
    list_rows(pane);
}

struct row *pane_selected(const struct pane *pane) {
    return pane->lines->len > 0 ? line_at(pane, pane->selected)->row : NULL;
}

/* Unfolds what is above the row, and returns its identity. */
static uint64_t reveal(struct pane *pane, const struct row *row) {
    if (row == top_row(pane))
        return 0;
    struct line parent = {row->parent, reveal(pane, row->parent)};
    if (row->parent != top_row(pane) && !pane_is_unfolded(pane, &parent))
        toggle(pane, parent.identity);
    return identity_of(pane, row, parent.identity);
}

void pane_select(struct pane *pane, const struct row *row) {
    reveal(pane, row);
    list_rows(pane);
    for (int i = 0; i < (int)pane->lines->len; i++)
        if (line_at(pane, i)->row == row)
            select_line(pane, i);
    if (pane->selected < pane->top || pane->selected >= pane->top + pane->body.height)
        pane->top = pane->selected - MAX(pane->body.height / 2, 3);
}

static void find(struct pane *pane, bool forwards) {
    const struct row *found[2] = {NULL}; /* before the selection, and after it */
    const struct row *itself = NULL;
    bool is_after = false;
    FOR_EACH_SHOWN_ROW (row, pane->table) {
        bool matches = pane->search && row->depth >= pane->first_depth &&
                       row_matches(pane->table, row, pane->search);
        if (row == pane_selected(pane)) {
            is_after = true;
            itself = matches ? row : NULL;
        } else if (matches && (!forwards || !found[is_after])) {
            found[is_after] = row;
        }
    }
    const struct row *row = found[forwards]    ? found[forwards]
                            : found[!forwards] ? found[!forwards]
                                               : itself;
    if (row)
        pane_select(pane, row);
    else
        desk_say(pane->desk, "No row matches '%s'", pane->search ? pane->search : "");
}

static void select_hottest(struct pane *pane) {
    const struct row *hottest = pane_selected(pane);
    FOR_EACH_CHILD (row, hottest->parent)
        if (!row->hidden && pane_weight(pane, row) > pane_weight(pane, hottest))
            hottest = row;
    pane_select(pane, hottest);
}

int pane_sort_column(const struct pane *pane) {
    const struct level *level = table_level(pane->table, pane->first_depth);
    const char *name = pane->sort ? pane->sort : pane->table->is_diff ? NULL : level->order[0];
    for (guint i = 0; name && i < pane->grid->columns->len; i++)
        if (g_ascii_strcasecmp(grid_column(pane->grid, i)->name, name) == 0)
            return (int)i;
    return -1;
}

static void sort_by(struct pane *pane, int column) {
    const struct grid_column *chosen = grid_column(pane->grid, (guint)column);
    bool fell =
        column_falls(&(struct column){chosen->name, chosen->flags}, pane->options.direction);
    pane->options.direction = column != pane_sort_column(pane) ? DIRECTION_NATURAL
                              : fell                           ? DIRECTION_RISING
                                                               : DIRECTION_FALLING;
    g_free(pane->sort);
    pane->sort = g_strdup(chosen->name);
    table_sort(pane->table, pane->sort, pane->options.direction);
    desk_say(pane->desk, "Sorted by %s", pane->sort);
    list_rows(pane);
    pane->top = 0;
    select_line(pane, 0);
}

static void sort(struct pane *pane, enum action action) {
    int count = (int)pane->grid->columns->len;
    int column = pane_sort_column(pane);
    if (action == ACTION_SORT_INVERT && column < 0)
        sort_by(pane, column = 0);
    sort_by(pane, action == ACTION_SORT_RIGHT  ? (column + 1) % count
                  : action == ACTION_SORT_LEFT ? (MAX(column, 0) + count - 1) % count
                                               : column);
}

static bool fold(struct pane *pane, enum action action) {
    const struct line *line = line_at(pane, pane->selected);
    bool unfolded = pane_is_unfolded(pane, line);
    if (action == ACTION_FOLD_ALL) {
        pane->unfolded_depth = pane->unfolded_depth == ALL_LEVELS ? 0 : ALL_LEVELS;
        g_hash_table_remove_all(pane->toggled);
        while (pane->unfolded_depth == 0 &&
               line_at(pane, pane->selected)->row->depth > pane->first_depth)
            select_line(pane, pane->selected - 1);
    } else if (action == ACTION_FOLD && !unfolded && line->row->depth > pane->first_depth) {
        pane_select(pane, line->row->parent);
    } else if (!line->row->first_child) {
        return false;
    } else if (action == ACTION_ENTER || unfolded == (action == ACTION_FOLD)) {
        toggle(pane, line->identity);
    }
    list_rows(pane);
    return true;
}

static void scroll_sideways(struct pane *pane, bool right) {
    int last = (int)pane->grid->columns->len - 2;
    bool has_moved = !pane->widths || (right && !pane->has_more_columns);
    while (!has_moved && (right ? pane->first_column < last : pane->first_column > 0)) {
        pane->first_column += right ? 1 : -1;
        has_moved = pane->widths[pane->first_column + !right] > 0;
    }
}

static void replace(char **kept, const char *text) {
    g_free(*kept);
    *kept = text && *text ? g_strdup(text) : NULL;
}

static bool narrow(struct pane *pane, enum action action, const char *text) {
    enum hiding asked = pane->desk->options->report.hiding;
    if (action == ACTION_BACK && !pane->filter)
        return false;
    if (action == ACTION_COLD_SITES)
        pane->options.hiding = pane->options.hiding == HIDE_NOTHING ? asked : HIDE_NOTHING;
    else
        replace(&pane->filter, text);
    g_hash_table_remove_all(pane->toggled);
    pane_forget(pane);
    return true;
}

bool pane_act(struct pane *pane, enum action action, const char *text) {
    pane_prepare(pane);
    int selected = pane->selected;
    if (action == ACTION_FILTER || action == ACTION_BACK || action == ACTION_COLD_SITES)
        return narrow(pane, action, text);
    if (pane->lines->len == 0)
        return false;
    if (move_selection(&selected, action, (int)pane->lines->len, pane->body.height)) {
        if (action == ACTION_PAGE_UP || action == ACTION_PAGE_DOWN)
            pane->top += selected - pane->selected;
        select_line(pane, selected);
        return true;
    }
    switch (action) {
    case ACTION_LEFT:
    case ACTION_RIGHT:
        scroll_sideways(pane, action == ACTION_RIGHT);
        return true;
    case ACTION_SEARCH:
    case ACTION_NEXT:
    case ACTION_PREVIOUS:
        if (text && *text)
            replace(&pane->search, text);
        find(pane, action != ACTION_PREVIOUS);
        return true;
    case ACTION_HOTTEST:
        select_hottest(pane);
        return true;
    case ACTION_SORT_LEFT:
    case ACTION_SORT_RIGHT:
    case ACTION_SORT_INVERT:
        sort(pane, action);
        return true;
    case ACTION_ENTER:
    case ACTION_FOLD:
    case ACTION_UNFOLD:
    case ACTION_FOLD_ALL:
        return fold(pane, action);
    default:
        return false;
    }
}

bool pane_click(struct pane *pane, struct input input) {
    pane_prepare(pane);
    if (input.kind == INPUT_WHEEL_UP || input.kind == INPUT_WHEEL_DOWN) {
        int step = input.kind == INPUT_WHEEL_UP ? -WHEEL_LINES : WHEEL_LINES;
        pane->top += step;
        select_line(pane, pane->selected + step);
    } else if (input.kind == INPUT_PRESS && area_holds(pane->header, input.x, input.y)) {
        for (guint i = 0; i < MIN(pane->column_ends->len, pane->grid->columns->len); i++) {
            if (input.x < g_array_index(pane->column_ends, int, i)) {
                sort_by(pane, (int)i);
                break;
            }
        }
    } else if (input.kind == INPUT_PRESS && area_holds(pane->body, input.x, input.y)) {
        int index = pane->top + input.y - pane->body.y;
        if (index == pane->selected)
            return true;
        if (index < (int)pane->lines->len)
            select_line(pane, index);
    }
    return false;
}
