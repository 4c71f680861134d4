#include "recorder/vms/ruby/frames.h"

static jitstat_site site_of(const struct instruction *instruction) {
    return instruction ? instruction->site : (jitstat_site){0};
}

struct instruction *frames_instruction_at(const VALUE *pc) {
    return code_instruction(current_thread()->context->frame->iseq, pc);
}

void frames_save_pc(const VALUE *pc) {
    struct frame *frame = current_thread()->context->frame;
    if (iseq_holds(frame->iseq, pc))
        frame->pc = pc;
}

static size_t walk_from(size_t skipped, jitstat_site *sites, size_t capacity) {
    const struct context *context = current_thread()->context;
    size_t count = 0;
    code_lock();
    for (const struct frame *frame = context->frame + skipped;
         frame < root_frame(context) && count < capacity; frame++)
        if (frame->pc && frame_runs_bytecode(frame))
            sites[count++] = site_of(code_instruction(frame->iseq, frame->pc - 1));
    code_unlock();
    return count;
}

size_t frames_walk_callers(jitstat_site *callers, size_t capacity, void *unused) {
    (void)unused;
    return walk_from(1, callers, capacity);
}

jitstat_site frames_current_site(void) {
    jitstat_site site = {0};
    walk_from(0, &site, 1);
    return site;
}
