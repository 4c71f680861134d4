#include "recorder/vms/ruby/stacks.h"

#include "recorder/vms/ruby/methods.h"

struct frame_copy stacks_copy(const struct frame *frame) {
    return (struct frame_copy){frame_c_method(frame),
                               frame_runs_bytecode(frame) ? frame->iseq : NULL, frame->pc};
}

static bool push(jitstat_sample *sample, const jitstat_method_info *method, uint32_t line) {
    jitstat_site site = jitstat_sample_site(sample, method, &(jitstat_site_info){.line = line});
    sample->stack[sample->depth++] = site;
    return site.index != 0 && sample->depth < sample->capacity;
}

bool stacks_push(jitstat_sample *sample, struct frame_copy frame) {
    if (frame.c_method) {
        char name[C_NAME_BYTES];
        methods_name_c_method(frame.c_method, name);
        return push(sample, &(jitstat_method_info){.name = name}, 0);
    }
    if (!frame.iseq)
        return true;
    jitstat_method_info method = methods_describe(frame.iseq);
    uint32_t line = frame.pc ? methods_line_before(frame.iseq, frame.pc) : 0;
    return push(sample, &method, line ? line : methods_only_line(frame.iseq));
}

void stacks_push_from(jitstat_sample *sample, const struct context *context,
                      const struct frame *frame, bool has_stale_pc) {
    for (; frame < root_frame(context); frame++, has_stale_pc = false) {
        struct frame_copy copy = stacks_copy(frame);
        copy.pc = has_stale_pc ? NULL : copy.pc;
        if (!stacks_push(sample, copy))
            return;
    }
}
