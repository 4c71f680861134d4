#include "recorder/vms/luajit/blame.h"

#include <stdio.h>
#include <string.h>

#include "recorder/vms/common/memory.h"
#include "recorder/vms/luajit/advice.h"
#include "recorder/vms/luajit/vm.h"

/* A program may well flush once on purpose, as after it has loaded. */
enum { HARMLESS_FLUSHES = 1, MOST_LOOP_ENDS = 8, MOST_LINES_AFTER_CALL = 2 };

struct culprit {
    struct advice advice; /* zeroed if nothing is to blame */
    struct position position;
    const struct region *region; /* that it keeps from being compiled, or NULL */
};

struct region {
    struct region *next;
    const struct function *function;
    uint32_t first_line;
    uint32_t last_line;
    uint64_t failed_path;
    struct culprit culprit;
};

struct stitch {
    struct stitch *next;
    uint32_t last_line; /* of those in its function that it slows */
    struct culprit culprit;
};

static uint64_t flushes;
static struct culprit flushing;

static bool ends_with(const char *name, const char *end) {
    return strlen(name) >= strlen(end) && strcmp(name + strlen(name) - strlen(end), end) == 0;
}

static bool closes_loop(const char *name) {
    return ends_with(name, "FORL") || strstr(name, "ITER") || strcmp(name, "JMP") == 0;
}

/* The instructions that close a loop have the line of its head, so its last line is before them. */
static void find_lines(struct region *region, lua_State *state, int index, int pc) {
    struct instruction start = vm_instruction(state, index, pc);
    if (!closes_loop(start.name) && !ends_with(start.name, "LOOP")) {
        region->last_line = UINT32_MAX;
        return;
    }
    int last = ends_with(start.name, "LOOP") ? start.target - 1 : pc;
    for (int i = 0; i < MOST_LOOP_ENDS && closes_loop(vm_instruction(state, index, last).name); i++)
        last--;
    region->first_line = vm_line(state, index, pc);
    region->last_line = vm_line(state, index, last);
    if (region->last_line < region->first_line)
        region->last_line = region->first_line;
}

static struct region *region_like(struct function *function, struct region wanted) {
    for (struct region *region = function->regions; region; region = region->next)
        if (region->first_line == wanted.first_line && region->last_line == wanted.last_line)
            return region;
    struct region *region = allocate(sizeof *region);
    if (region)
        *(function->regions = region) = wanted;
    return region;
}

struct region *blame_region(struct function *function, lua_State *state, int index, int pc) {
    if (!function || !function->has_lines)
        return NULL;
    struct region *region = map_get(&function->starts, (uint64_t)pc).pointer;
    if (region)
        return region;
    struct region wanted = {.next = function->regions, .function = function};
    find_lines(&wanted, state, index, pc);
    region = region_like(function, wanted);
    if (region)
        map_put_pointer(&function->starts, (uint64_t)pc, region);
    return region;
}

/* That of the narrowest region around the line that has one. */
static const struct culprit *culprit_around(const struct function *function, uint32_t line) {
    const struct region *found = NULL;
    for (const struct region *region = function->regions; region; region = region->next)
        if (region->culprit.advice.cause.index && region->first_line <= line &&
            line <= region->last_line &&
            (!found ||
             region->last_line - region->first_line < found->last_line - found->first_line))
            found = region;
    return found ? &found->culprit : NULL;
}

/* A trace that runs into blacklisted code fails for the reason that that code did. */
void blame_abort(struct region *region, uint64_t path, struct position position,
                 const char *reason) {
    if (!region || !position.function)
        return;
    const struct culprit *inherited = strcmp(reason, "blacklisted") == 0
                                          ? culprit_around(position.function, position.line)
                                          : NULL;
    struct culprit culprit = {advice_for_abort(reason), position, region};
    if (culprit.advice.cause.index == 0)
        return;
    region->culprit = inherited ? *inherited : culprit;
    region->failed_path = path;
}

void blame_success(struct region *region, uint64_t path) {
    if (region && region->failed_path == path)
        region->culprit = (struct culprit){0};
}

/* A sample that is taken while the VM passes from one trace to the next lands on a later line. */
static const struct stitch *stitch_before(const struct function *function, uint32_t line) {
    const struct stitch *found = NULL;
    for (const struct stitch *stitch = function->stitches; stitch; stitch = stitch->next)
        if (stitch->culprit.position.line <= line && line <= stitch->last_line &&
            (!found || stitch->culprit.position.line > found->culprit.position.line))
            found = stitch;
    return found;
}

void blame_stitch(const struct region *region, struct frame caller, const char *callee) {
    const struct stitch *known = stitch_before(caller.function, caller.line);
    struct stitch *stitch =
        known && known->culprit.position.line == caller.line ? NULL : allocate(sizeof *stitch);
    if (!stitch)
        return;
    bool is_in_region =
        region && region->function == caller.function && caller.line <= region->last_line;
    struct position position = {caller.function, caller.line,
                                functions_line(caller.function, caller.line)};
    *stitch = (struct stitch){caller.function->stitches,
                              is_in_region ? region->last_line : UINT32_MAX,
                              {advice_for_stitch(callee), position, NULL}};
    caller.function->stitches = stitch;
}

uint32_t blame_line_of_call(struct frame frame) {
    const struct stitch *stitch = stitch_before(frame.function, frame.line);
    bool is_near = stitch && frame.line - stitch->culprit.position.line <= MOST_LINES_AFTER_CALL;
    return is_near ? stitch->culprit.position.line : frame.line;
}

void blame_flush(void) {
    flushes++;
    flushing.advice = advice_for_flushes();
}

static void describe_region(const struct region *region, char *text, size_t capacity) {
    if (region->last_line == UINT32_MAX)
        snprintf(text, capacity, "%s stays in the interpreter", region->function->name);
    else
        snprintf(text, capacity, "the loop at line %u of %s stays in the interpreter",
                 region->first_line, region->function->name);
}

/* What one option cures everywhere is one finding. Otherwise each line to blame is one. */
static void count_misses(const struct culprit *culprit, jitstat_site site, uint64_t count) {
    char group[256] = "";
    char detail[160] = "";
    if (!culprit->advice.is_general)
        snprintf(group, sizeof group, "%s:%u", culprit->position.function->unit,
                 culprit->position.line);
    if (!culprit->advice.is_general && culprit->region)
        describe_region(culprit->region, detail, sizeof detail);
    jitstat_add_misses(
        jitstat_define_miss_as(&(jitstat_miss_info){.site = site,
                                                    .cause = culprit->advice.cause,
                                                    .detail = detail,
                                                    .group = group,
                                                    .origin = culprit->position.site}),
        count);
}

void blame_call(struct frame frame, uint64_t count) {
    const struct stitch *stitch = stitch_before(frame.function, frame.line);
    if (stitch && stitch->culprit.advice.replaces_call &&
        stitch->culprit.position.line == frame.line)
        count_misses(&stitch->culprit, stitch->culprit.position.site, count);
}

static const struct culprit *culprit_of(const struct frame *frames, size_t depth) {
    const struct culprit *culprit = culprit_around(frames[0].function, frames[0].line);
    const struct stitch *stitch = stitch_before(frames[0].function, frames[0].line);
    if (!culprit && stitch)
        return &stitch->culprit;
    for (size_t i = 1; i < depth && !culprit; i++)
        culprit = culprit_around(frames[i].function, frames[i].line);
    return culprit;
}

/* After a flush, the compiler does all its work again, aborts included. */
void blame_samples(const struct frame *frames, size_t depth, bool is_compiling, uint64_t count) {
    const struct culprit *culprit = culprit_of(frames, depth);
    if (flushes > HARMLESS_FLUSHES && (is_compiling || !culprit))
        culprit = &flushing;
    if (culprit)
        count_misses(culprit, functions_line(frames[0].function, frames[0].line), count);
}
