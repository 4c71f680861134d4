#include "viewer/base/pairing.h"

#include "viewer/base/order.h"

static int by_line(gconstpointer left, gconstpointer right) {
    return COMPARE(((const struct namesake *)left)->line, ((const struct namesake *)right)->line);
}

static struct namesake *prepare(GArray *array) {
    g_array_sort(array, by_line);
    for (guint i = 0; i < array->len; i++)
        g_array_index(array, struct namesake, i).partner = NULL;
    return (struct namesake *)(void *)array->data;
}

static void join(struct namesake *left, struct namesake *right) {
    left->partner = right;
    right->partner = left;
}

void pair_namesakes_by_line(GArray *left, GArray *right) {
    struct namesake *a = prepare(left);
    struct namesake *b = prepare(right);
    for (guint i = 0, j = 0; i < left->len && j < right->len;) {
        if (a[i].line < b[j].line)
            i++;
        else if (a[i].line > b[j].line)
            j++;
        else
            join(&a[i++], &b[j++]);
    }
}

void pair_namesakes(GArray *left, GArray *right) {
    struct namesake *a = prepare(left);
    struct namesake *b = prepare(right);
    if (left->len != right->len)
        pair_namesakes_by_line(left, right);
    for (guint i = 0, j = 0; i < left->len && j < right->len;) {
        if (a[i].partner)
            i++;
        else if (b[j].partner)
            j++;
        else
            join(&a[i++], &b[j++]);
    }
}
