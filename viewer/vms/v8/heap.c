#include "viewer/vms/v8/heap.h"

/* V8 gives the line where a function starts, and none within it. Its own states, such as
 * "(PARSER)", and its builtins are functions of script 0. */
static struct frame frame_of(struct isolate *isolate, struct call_frame call, struct frame caller) {
    struct output *output = isolate->output;
    if (call.url.size == 0 && !call.script)
        return call.name.size == 0 ? caller
                                   : (struct frame){output_native_site(output, call.name),
                                                    frame_stack(output, caller)};
    struct function *function = function_called(isolate->scripts, call);
    return (struct frame){function_line_site(isolate->scripts, function, call.line + 1)->event.ref,
                          frame_stack(output, caller)};
}

bool read_heap(struct isolate *isolate, struct trace_text fields) {
    enum { DEPTH, BYTES, SCRIPT, LINE, COLUMN, FIELDS };
    GArray *path = isolate->heap_path;
    uint64_t field[FIELDS];
    if (!take_numbers(&fields, field, FIELDS) || field[DEPTH] > path->len ||
        field[DEPTH] >= TRACE_MAX_DEPTH / 2)
        return false;
    struct trace_text url = take_field(&fields);
    g_autofree char *name = unescaped(fields);
    struct call_frame call = {scripts_find(isolate->scripts, field[SCRIPT]), url,
                              trace_text_of(name), (uint32_t)field[LINE], (uint32_t)field[COLUMN]};
    struct frame caller =
        field[DEPTH] > 0 ? g_array_index(path, struct frame, field[DEPTH] - 1) : (struct frame){0};
    struct frame frame = frame_of(isolate, call, caller);
    g_array_append_val(g_array_set_size(path, (guint)field[DEPTH]), frame);
    if (field[BYTES] > 0)
        output_measure(
            isolate->output, isolate->end, TRACE_CELL_ALLOCATED,
            (struct trace_cell){.owner = frame.site,
                                .subject = frame.callers,
                                .labels = output_labels(isolate->output, isolate->thread, NULL)},
            field[BYTES]);
    return true;
}
