#include "viewer/model/sample_groups.h"

#include "viewer/base/hash.h"

static uint32_t line_of(const struct sample_group *group) {
    return group->site ? group->site->line : 0;
}

static guint hash_group(gconstpointer data) {
    const struct sample_group *group = data;
    return hash_words((uintptr_t)frame_method(group->site), line_of(group), (uintptr_t)group->tag);
}

static gboolean same_group(gconstpointer left, gconstpointer right) {
    const struct sample_group *a = left;
    const struct sample_group *b = right;
    return frame_method(a->site) == frame_method(b->site) && line_of(a) == line_of(b) &&
           a->tag == b->tag;
}

static void free_group(gpointer group) {
    g_ptr_array_unref(((struct sample_group *)group)->samples);
    g_free(group);
}

struct sample_groups groups_new(void) {
    return (struct sample_groups){g_ptr_array_new_with_free_func(free_group),
                                  g_hash_table_new(hash_group, same_group)};
}

void groups_clear(struct sample_groups *groups) {
    g_hash_table_unref(groups->by_line);
    g_ptr_array_unref(groups->all);
}

void groups_add_weighed(struct sample_groups *groups, const struct site *site, const void *tag,
                        const struct cell *sample, double weight) {
    struct sample_group key = {site, tag, .heaviest = sample};
    struct sample_group *group = g_hash_table_lookup(groups->by_line, &key);
    if (!group) {
        key.samples = g_ptr_array_new();
        g_hash_table_add(groups->by_line, group = g_memdup2(&key, sizeof key));
        g_ptr_array_add(groups->all, group);
    }
    if (weight > group->heaviest_weight) {
        group->heaviest_weight = weight;
        group->heaviest = sample;
        group->site = site;
    }
    g_ptr_array_add(group->samples, (gpointer)sample);
    group->weight += weight;
    groups->weight += weight;
}

void groups_add(struct sample_groups *groups, const struct site *site, const void *tag,
                const struct cell *sample) {
    groups_add_weighed(groups, site, tag, sample, (double)sample->tally.value);
}

static int heaviest_first(gconstpointer left, gconstpointer right) {
    return COMPARE((*(const struct sample_group *const *)right)->weight,
                   (*(const struct sample_group *const *)left)->weight);
}

const struct sample_group *groups_at(struct sample_groups *groups, guint index) {
    if (index == 0)
        g_ptr_array_sort(groups->all, heaviest_first);
    return index < groups->all->len ? groups->all->pdata[index] : NULL;
}

const char *group_detail(const struct sample_group *group) {
    g_auto(sample_groups) details = groups_new();
    for (guint i = 0; i < group->samples->len; i++) {
        const struct cell *sample = group->samples->pdata[i];
        uint64_t weight = sample->key.kind == TRACE_CELL_LIVE ? sample->balance->rises.value
                                                              : sample->tally.value;
        if (*sample->key.name)
            groups_add_weighed(&details, NULL, sample->key.name, sample, (double)weight);
    }
    return details.all->len > 0 ? groups_at(&details, 0)->tag : NULL;
}
