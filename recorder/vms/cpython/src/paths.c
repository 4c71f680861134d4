#include "paths.h"

#include "support.h"

/* A method could have a path for every pair of places. Past this, its paths are made anew. */
enum { STEPS_KEPT = 4096, STEPS_KEPT_PER_INSTRUCTION = 64 };

static bool wants_receivers;

void paths_start(bool with_types) {
    wants_receivers = with_types;
}

static struct route route_between(const struct flow *flow, position from, uint32_t last) {
    if (from == NOWHERE)
        return (struct route){0};
    struct route route = flow_route(flow, flow_find(flow, from / 2), last);
    if (route.length > 0 && from == after_unit(from / 2))
        return (struct route){route.instructions + 1, route.length - 1};
    return route;
}

static struct site *site_to_count(const struct method *method, uint32_t instruction) {
    struct site *site = method_site(method, instruction);
    return site && (site->has_hits || site->is_suspect) ? site : NULL;
}

static struct path *path_along(struct method *method, struct route route) {
    size_t count = 0;
    for (uint32_t step = 0; step < route.length; step++)
        count += site_to_count(method, route.instructions[step]) != NULL;
    size_t size_of_a_step = sizeof(void *) + (wants_receivers ? sizeof(struct receiver) : 0);
    struct path *path = allocate(sizeof *path + count * size_of_a_step);
    if (!path)
        return NULL;
    if (wants_receivers)
        path->receivers = (struct receiver *)(path->sites + count);
    for (uint32_t step = 0; step < route.length; step++) {
        struct site *site = site_to_count(method, route.instructions[step]);
        if (site && wants_receivers)
            path->receivers[path->site_count] = receiver_at(&method->flow, route, step);
        if (site)
            path->sites[path->site_count++] = site;
    }
    return path;
}

struct path *path_make(struct method *method, position from, uint32_t unit) {
    static struct path empty;
    if (method->steps_kept > STEPS_KEPT + (size_t)STEPS_KEPT_PER_INSTRUCTION * method->flow.count)
        method_forget_paths(method);
    uint32_t last = flow_find(&method->flow, unit);
    struct path *path = path_along(method, route_between(&method->flow, from, last));
    if (!path || !map_put_pointer(&method->paths, path_key(from, unit), path)) {
        free(path);
        return &empty;
    }
    path->end = method_site(method, last);
    if (path->end && !path->end->has_hits)
        path->end = NULL;
    method->steps_kept += 1 + path->site_count;
    return path;
}
