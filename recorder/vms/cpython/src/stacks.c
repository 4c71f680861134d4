/* A walk may meet CPython between any two stores, so every pointer that it follows is checked
 * first. Names are copied before it ends, so it does not matter that code dies later. */
#include "stacks.h"

#include "identities.h"
#include "natives.h"
#include "opcodes.h"

/* Entries from C take no room in a sample, so this is what ends a walk that goes in a circle. */
enum { MOST_FRAMES_WALKED = 4096 };

/* Without the GIL, each thread runs a copy of the bytecode. */
static const void *bytecode_of(struct guard *guard, const vm_frame *frame,
                               const PyCodeObject *code) {
#if HAS_GIL
    (void)guard, (void)frame;
    return code->co_code_adaptive;
#else
    const _PyCodeArray *copies = code->co_tlbc;
    bool is_there = guard_can_read(guard, copies, sizeof *copies) && frame->tlbc_index >= 0 &&
                    frame->tlbc_index < copies->size &&
                    guard_can_read(guard, copies->entries + frame->tlbc_index, sizeof(void *));
    return is_there ? copies->entries[frame->tlbc_index] : NULL;
#endif
}

bool frame_unit(struct guard *guard, const vm_frame *frame, const PyCodeObject *code,
                uint32_t *unit) {
    intptr_t at = ((intptr_t)vm_frame_pointer(frame) - (intptr_t)bytecode_of(guard, frame, code)) /
                  (intptr_t)sizeof(_Py_CODEUNIT);
    *unit = (uint32_t)at;
    return at >= 0 && (at >= code->_co_firsttraceable || frame->owner == FRAME_OWNED_BY_GENERATOR);
}

static void push(jitstat_sample *sample, const jitstat_method_info *method,
                 const jitstat_site_info *site) {
    if (sample->depth < sample->capacity)
        sample->stack[sample->depth++] = jitstat_sample_site(sample, method, site);
}

void stack_push_name(jitstat_sample *sample, const char *name) {
    push(sample, &(jitstat_method_info){.name = name}, &(jitstat_site_info){0});
}

static bool push_callee(struct walk *walk, const vm_frame *frame, const PyCodeObject *code,
                        const struct decoded *decoded, bool is_innermost) {
    char outer_name[sizeof walk->callee];
    char *name = is_innermost ? walk->callee : outer_name;
    if (!native_name(&walk->guard, decoded_callable(&walk->guard, frame, code, decoded), name,
                     sizeof outer_name))
        return false;
    walk->is_in_callee |= is_innermost;
    stack_push_name(walk->sample, name);
    return true;
}

/* Instructions that can be neither counted nor blamed share the site of their line. */
static bool push_decoded(struct walk *walk, PyCodeObject *code, const struct decoded *decoded,
                         bool calls_c) {
    char unit[640];
    char name[256];
    char operand[128];
    struct guard *guard = &walk->guard;
    jitstat_method_info method = {.unit = guard_text(guard, code->co_filename, unit, sizeof unit),
                                  .name = guard_text(guard, code->co_qualname, name, sizeof name),
                                  .line = (uint32_t)code->co_firstlineno};
    if (!method.unit || !method.name || !guard_bytes(guard, code->co_linetable))
        return false;
    method.id = identity_id_for_sample(code);
    struct unit home = unit_of(code, method.unit);
    method.unit = home.name;
    method.is_library = home.owner != USER_CODE;
    jitstat_site_info site = {.line = decoded->line};
    if (opcode_is_site(decoded->opcode) || opcode_may_be_costly(decoded->opcode)) {
        site.bc_index = decoded->unit * sizeof(_Py_CODEUNIT);
        site.bytecode = opcode_name(decoded->opcode);
        site.operand =
            guard_text(guard, decoded_name(guard, code, decoded->opcode, decoded->argument),
                       operand, sizeof operand);
    }
    push(walk->sample, &method, &site);
    if (walk->trail && walk->trail->count < TRAIL_STEPS)
        walk->trail->steps[walk->trail->count++] =
            (struct step){code, decoded->unit, (uint8_t)home.owner, calls_c};
    return true;
}

bool stack_push_code(struct walk *walk, PyCodeObject *code, uint32_t unit) {
    struct decoded decoded;
    return decode_at(&walk->guard, code, unit, &decoded) &&
           push_decoded(walk, code, &decoded, false);
}

/* A frame that has not reached its first line is still part of its caller's call. */
static bool push_frame(struct walk *walk, const vm_frame *frame, bool is_innermost) {
    PyCodeObject *code = (PyCodeObject *)vm_frame_executable(frame);
    if (!guard_is_object(&walk->guard, code, sizeof *code) || !PyCode_Check(code))
        return false;
    bool may_be_in_c = !walk->is_under_python;
    walk->is_under_python = true;
    uint32_t unit;
    if (!frame_unit(&walk->guard, frame, code, &unit))
        return unit + 1 <= (uint32_t)Py_SIZE(code);
    struct decoded decoded;
    if (!decode_at(&walk->guard, code, unit, &decoded))
        return false;
    return push_decoded(walk, code, &decoded,
                        may_be_in_c && push_callee(walk, frame, code, &decoded, is_innermost));
}

bool stack_push_thread(struct walk *walk, PyThreadState *thread) {
    vm_frame **top = vm_top_frame_slot(thread);
    if (!guard_can_read(&walk->guard, top, sizeof(void *)))
        return false;
    const vm_frame *frame = *top;
    size_t first = walk->sample->depth;
    for (int steps = 0; frame && walk->sample->depth < walk->sample->capacity; steps++) {
        if (steps == MOST_FRAMES_WALKED || (uintptr_t)frame % sizeof(void *) != 0 ||
            !guard_can_read(&walk->guard, frame, sizeof *frame))
            return false;
        if (vm_frame_is_entry(frame))
            walk->is_under_python = false;
        else if (!push_frame(walk, frame, walk->sample->depth == first))
            return false;
        frame = frame->previous;
    }
    return true;
}
