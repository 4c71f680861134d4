#include "recorder/src/store/definitions.h"

#include <stdlib.h>

#include "format/identity.h"
#include "format/schema.h"
#include "recorder/src/store/cells.h"
#include "recorder/src/store/ids.h"

static struct definition *first;
static struct definition **end = &first;
static struct definition **buckets;
static size_t bucket_count;
static size_t size;
static size_t cell_counts[TRACE_CELL_KINDS];
static uint32_t private_ids;

/* Sites and cells are found through their cells instead of `by_id`. */
static struct kind {
    struct definition **by_id;
    size_t capacity;
    size_t count;
    uint32_t highest;
    struct id_queue given_back;
} kinds[TRACE_KINDS];

static uint32_t width_of(enum trace_kind kind) {
    return kind == TRACE_SITE ? 2 : kind == TRACE_CELL;
}

struct definition *definitions_get(enum trace_kind kind, uint32_t id) {
    if (width_of(kind) == 0)
        return id != 0 && id <= kinds[kind].highest ? kinds[kind].by_id[id] : NULL;
    struct definition *found = cells_definition(id);
    return found && found->event.kind == kind && found->id == id ? found : NULL;
}

static void add_link(struct links *links, enum trace_kind kind, uint64_t id, struct link link) {
    if (id != 0 && (kind == TRACE_METHOD || kind == TRACE_SITE || kind == TRACE_STACK)) {
        link.target = definitions_get(kind, (uint32_t)id);
        links->items[links->count++] = link;
    }
}

#define LINK_AT(member)                                                                            \
    (struct link) {                                                                                \
        NULL, offsetof(struct trace_event, member), sizeof event->member > sizeof(uint32_t)        \
    }
#define ADD_LINK(kind, member) add_link(&links, kind, event->member, LINK_AT(member))

struct links links_of(const struct trace_event *event) {
    struct links links;
    links.count = 0;
    if (event->kind == TRACE_SITE) {
        ADD_LINK(TRACE_METHOD, site.method);
    } else if (event->kind == TRACE_STACK) {
        ADD_LINK(TRACE_SITE, stack.site);
        ADD_LINK(TRACE_STACK, stack.caller);
    } else if (event->kind == TRACE_CELL) {
        const struct trace_cell_schema *schema = &trace_cell_schemas[event->cell.kind];
        ADD_LINK(schema->owner, cell.owner);
        ADD_LINK(schema->context, cell.context);
        ADD_LINK(schema->subject, cell.subject);
    }
    return links;
}

void link_set(struct trace_event *event, struct link link, uint32_t number) {
    void *field = (char *)event + link.offset;
    if (link.is_wide)
        *(uint64_t *)field = number;
    else
        *(uint32_t *)field = number;
}

static struct definition **bucket_of(uint32_t hash) {
    return &buckets[hash & (bucket_count - 1)];
}

static void put_in_bucket(struct definition *definition) {
    definition->next_in_bucket = *bucket_of(definition->hash);
    *bucket_of(definition->hash) = definition;
}

static bool make_room(void) {
    if (size < bucket_count)
        return true;
    if (!STATE_GROW(buckets, bucket_count, size + 1))
        return false;
    memset(buckets, 0, bucket_count * sizeof(struct definition *));
    FOR_EACH_DEFINITION (each)
        put_in_bucket(each);
    return true;
}

static struct definition *find(const struct trace_event *event, uint32_t hash, bool is_private) {
    struct definition *each = size > 0 ? *bucket_of(hash) : NULL;
    while (each && !(each->hash == hash && each->is_private == is_private &&
                     trace_event_same(&each->event, event)))
        each = each->next_in_bucket;
    return each;
}

static uint32_t take_id(struct definition *definition, bool belongs_to_code) {
    const struct trace_event *event = &definition->event;
    struct kind *kind = &kinds[event->kind];
    if (width_of(event->kind) > 0)
        return cells_take(definition, width_of(event->kind), belongs_to_code,
                          event->kind == TRACE_CELL ? event->cell.combine
                          : event->site.fast_cell   ? TRACE_SUM
                                                    : TRACE_LAST);
    uint32_t id = ids_reuse(&kind->given_back);
    if (id == 0 && kind->highest == trace_ref_limit(event->kind))
        state_give_up("past the format's limit on definitions");
    else if (id == 0 && STATE_GROW(kind->by_id, kind->capacity, kind->highest + (size_t)2))
        id = ++kind->highest;
    if (id != 0)
        kind->by_id[id] = definition;
    return id;
}

static void tally(const struct definition *definition, int change) {
    size += (size_t)change;
    if (definition->is_private)
        return;
    kinds[definition->event.kind].count += (size_t)change;
    if (definition->event.kind == TRACE_CELL)
        cell_counts[definition->event.cell.kind] += (size_t)change;
}

static struct definition *add(const struct trace_event *event, bool is_private) {
    uint32_t hash = (uint32_t)trace_event_hash(event);
    struct definition *added = find(event, hash, is_private);
    if (added || state_trouble())
        return added;
    struct links links = links_of(event);
    for (size_t i = 0; i < links.count; i++)
        if (!links.items[i].target)
            return NULL;
    if (!make_room() || !(added = state_allocate(sizeof *added + trace_event_room(event))))
        return NULL;
    *added = (struct definition){
        .hash = hash, .is_private = is_private, .event = trace_event_copy(event, added + 1)};
    added->event.ref = 0;
    if (event->kind == TRACE_CELL)
        added->event.cell.combine = trace_cell_schemas[event->cell.kind].combine;
    added->id = is_private ? ++private_ids : take_id(added, links.count > 0);
    if (added->id == 0 && !is_private) {
        free(added);
        return NULL;
    }
    put_in_bucket(added);
    tally(added, 1);
    CRASH_FENCE();
    *end = added;
    end = &added->next;
    return added;
}

struct definition *definitions_add(const struct trace_event *event) {
    return add(event, false);
}

struct definition *definitions_add_private(const struct trace_event *event) {
    return add(event, true);
}

struct definition *definitions_find(const struct trace_event *event) {
    return find(event, (uint32_t)trace_event_hash(event), false);
}

struct definition *definitions_find_private(const struct trace_event *event) {
    return find(event, (uint32_t)trace_event_hash(event), true);
}

uint32_t definitions_add_cell(struct trace_cell cell) {
    return id_of(definitions_add(&(struct trace_event){.kind = TRACE_CELL, .cell = cell}));
}

uint32_t definitions_find_cell(struct trace_cell cell) {
    return id_of(definitions_find(&(struct trace_event){.kind = TRACE_CELL, .cell = cell}));
}

uint32_t definitions_add_member(struct trace_cell cell, struct trace_cell group, uint64_t limit) {
    uint32_t index = definitions_find_cell(cell);
    if (index != 0)
        return index;
    struct definition *members =
        definitions_add_private(&(struct trace_event){.kind = TRACE_CELL, .cell = group});
    if (!members || members->note.number >= limit)
        return 0;
    members->note.number++;
    return definitions_add_cell(cell);
}

size_t definitions_count(enum trace_kind kind) {
    return kinds[kind].count;
}

size_t definitions_count_cells(enum trace_cell_kind kind) {
    return cell_counts[kind];
}

struct definition *definitions_first(void) {
    return first;
}

static void give_back_id(const struct definition *definition) {
    enum trace_kind kind = definition->event.kind;
    if (width_of(kind) > 0) {
        cells_give_back(definition->id, width_of(kind));
    } else {
        kinds[kind].by_id[definition->id] = NULL;
        ids_give_back(&kinds[kind].given_back, definition->id);
    }
}

size_t definitions_remove_retired(void (*release)(struct definition *)) {
    for (end = &first; *end;) {
        struct definition *each = *end;
        if (!each->is_retired) {
            end = &each->next;
            continue;
        }
        *end = each->next;
        struct definition **link = bucket_of(each->hash);
        while (*link != each)
            link = &(*link)->next_in_bucket;
        *link = each->next_in_bucket;
        release(each);
        if (!each->is_private)
            give_back_id(each);
        tally(each, -1);
        free(each);
    }
    return size;
}
