#include "viewer/vms/v8/history.h"

#include "viewer/vms/v8/caches.h"
#include "viewer/vms/v8/causes.h"

static void note_inlinings(struct isolate *isolate, struct code *code) {
    struct output *output = isolate->output;
    const char *reason = code->kind == CODE_MAGLEV ? "by Maglev" : "by TurboFan";
    for (guint i = 0; code->inlinings && i < code->inlinings->len; i++) {
        struct inlining *inlining = &g_array_index(code->inlinings, struct inlining, i);
        struct function *caller = spot_function(code, inlining->call);
        if (!caller)
            continue;
        struct trace_cell cell = {
            TRACE_CELL_INLINE_DECISIONS, .name = trace_text_of(reason), .context = true,
            .owner = function_site(isolate->scripts, caller, inlining->call.position)->event.ref};
        if (inlining->function)
            cell.subject = function_method(isolate->scripts, inlining->function)->event.ref;
        output_add(output, isolate->newest_time, &cell, 1);
    }
}

void settle_newest_code(struct isolate *isolate) {
    struct code *code = g_steal_pointer(&isolate->newest);
    if (!code)
        return;
    output_code(
        isolate->output,
        (struct trace_code){.time = isolate->newest_time,
                            .change = TRACE_COMPILED,
                            .method = function_method(isolate->scripts, code->function)->event.ref,
                            .tier = isolate->tiers[code->kind],
                            .bytes = code->size});
    note_inlinings(isolate, code);
    isolate->totals->compilations++;
}

/* A function's line ends "NAME,ADDRESS,MARK", and its name may hold commas. Leaves the name. */
static bool take_function(struct trace_text *rest, uint64_t *address, struct trace_text *mark) {
    for (size_t size = rest->size; size > 0;) {
        const char *comma = memrchr(rest->data, ',', size);
        if (!comma)
            break;
        size = (size_t)(comma - rest->data);
        struct trace_text after = text_after(*rest, size + 1);
        if (take_hex(&after, address) && starts_with(after, ",")) {
            after = text_after(after, 1);
            *mark = take_field(&after);
            rest->size = size;
            return true;
        }
    }
    return false;
}

static bool runs_function(struct trace_text type) {
    return text_is(type, "JS") || text_is(type, "Eval") || text_is(type, "Script") ||
           text_is(type, "Function") || text_is(type, "LazyCompile");
}

bool code_creation_is_unfinished(struct trace_text fields) {
    uint64_t address = 0;
    struct trace_text mark;
    bool is_function = runs_function(take_field(&fields));
    for (int i = 0; i < 4; i++)
        take_field(&fields);
    return is_function && !take_function(&fields, &address, &mark);
}

/* No mark is bytecode that V8 will not optimise, or else WebAssembly, which has no column. */
static enum code_kind kind_of_function(struct trace_text name, struct trace_text mark) {
    if (contains(mark, "*"))
        return CODE_TURBOFAN;
    if (contains(mark, "+"))
        return CODE_MAGLEV;
    return contains(mark, "^") || !has_position(name) ? CODE_BASELINE : CODE_BYTECODE;
}

bool read_code_creation(struct isolate *isolate, struct trace_text fields) {
    struct trace_text type = take_field(&fields);
    struct trace_text mark = {0};
    struct code code = {.kind = CODE_BUILTIN};
    uint64_t address = 0;
    settle_newest_code(isolate);
    take_field(&fields);
    if (!take_time(isolate, &fields, &isolate->newest_time))
        return false;
    while (fields.size > 0 && !starts_with(fields, "0x")) /* V8 has added columns here before */
        take_field(&fields);
    if (!take_address(&fields, &code.start) || !take_decimal(&fields, &code.size))
        return false;
    if (text_is(type, "BytecodeHandler")) {
        code.kind = CODE_HANDLER;
    } else if (text_is(type, "RegExp")) {
        code.kind = CODE_REGEXP;
        code.name = unescaped(fields);
    } else if (runs_function(type) && take_function(&fields, &address, &mark)) {
        code.kind = kind_of_function(fields, mark);
        code.function = function_logged(isolate->scripts, address, fields);
    } else {
        struct trace_text name = take_field(&fields);
        code.serves = contains(name, "Megamorphic") ? access_of(name) : ACCESS_NONE;
        code.name = text_is(type, "Builtin") ? unescaped(name) : NULL;
    }
    struct code *added = code_map_add(isolate->code, code);
    if (code.function && code.kind != CODE_BYTECODE)
        isolate->newest = added;
    return true;
}

bool read_code_source_info(struct isolate *isolate, struct trace_text fields) {
    bool is_known = code_describe(isolate->code, fields);
    settle_newest_code(isolate);
    return is_known;
}

/* These leave one loop or one tier for a better one, and the code stays in use. */
static bool is_promotion(struct trace_text reason) {
    return contains(reason, "(OSR)") || contains(reason, "OSR'd");
}

/* A deopt-eager is a check that failed, and a dependency-change an assumption that was broken from
 * outside. A deopt-lazy is a running frame that leaves code which one of those threw away. */
bool read_code_deopt(struct isolate *isolate, struct trace_text fields) {
    uint64_t time = 0;
    uint64_t address = 0;
    uint64_t inlining = 0;
    uint64_t position = 0;
    settle_newest_code(isolate);
    if (!take_time(isolate, &fields, &time))
        return false;
    while (fields.size > 0 && !starts_with(fields, "0x"))
        take_field(&fields);
    if (!take_address(&fields, &address))
        return false;
    struct spot spot = {NO_POSITION, NOT_INLINED, 0};
    if (take_decimal(&fields, &inlining))
        spot.inlining = (uint32_t)inlining;
    if (take_decimal(&fields, &position))
        spot.position = (uint32_t)position;
    struct trace_text how = take_field(&fields);
    struct trace_text position_text = take_field(&fields);
    g_autofree char *reason_text = unescaped(take_field(&fields));
    struct trace_text reason = trace_text_of(reason_text);
    if (reason.size == 0)
        return false;

    struct code *code = code_locate(isolate->code, address, false).code;
    bool is_known = code && code->function;
    bool is_exit = !text_is(how, "dependency-change");
    struct frame frame = {0};
    if (is_exit && is_known && code->function->script) {
        frame = spot_frame(isolate->code, isolate->output, code, &spot, 0);
    } else if (is_exit) {
        match(position_text, "<%s>%*", &position_text);
        frame.site = site_at_position(isolate->scripts, position_text)->event.ref;
    }
    if (is_exit) {
        struct trace_cell cell = {TRACE_CELL_EXIT, .name = reason, .owner = frame.site,
                                  .subject = frame.callers};
        output_add(isolate->output, time, &cell, 1);
        isolate->totals->deoptimisations++;
    }
    if (!is_known || text_is(how, "deopt-lazy") || is_promotion(reason) ||
        (is_exit && code->is_invalid))
        return true;
    code->is_invalid = true;
    explain_deoptimisation(isolate->output, reason_text);
    output_code(
        isolate->output,
        (struct trace_code){.time = time,
                            .change = TRACE_INVALIDATED,
                            .method = function_method(isolate->scripts, code->function)->event.ref,
                            .tier = isolate->tiers[code->kind],
                            .site = frame.site,
                            .reason = reason});
    return true;
}
