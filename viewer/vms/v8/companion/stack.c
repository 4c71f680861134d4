/* Walks a thread's stack by its frame pointers, which V8's code and Node's keep. */
#include "viewer/vms/v8/companion/companion.h"

enum {
    MOST_NATIVE_FRAMES = 24,
    MOST_NATIVE_STEPS = 2048,
    MOST_SEARCHED_WORDS = 4096,
    SEARCHED_ISOLATE_WORDS = 4096,

    /* Words from a frame pointer, by V8's frame-constants.h. */
    CALLERS_FRAME = 0,
    RETURN_ADDRESS = 1,
    CONTEXT = -1,
    BYTECODE_ARRAY = -4,
    BYTECODE_OFFSET = -5
};

void v8_embedded_code_range(void *isolate, uintptr_t *start,
                            uintptr_t *size) __asm__("_ZN2v87Isolate20GetEmbeddedCodeRangeEPPKvPm");

static uintptr_t word_at(uintptr_t frame, int index) {
    /* Callers have checked that the frame is on the stack. */
    /* NOLINTNEXTLINE(performance-no-int-to-ptr,clang-analyzer-core.NullDereference) */
    return ((const volatile uintptr_t *)frame)[index];
}

static bool is_frame(const struct stack *stack, uintptr_t frame, uintptr_t lowest) {
    return frame >= lowest && frame <= stack->end - 2 * sizeof frame && frame % sizeof frame == 0;
}

static bool is_builtin(const struct stack *stack, uintptr_t address) {
    return address - stack->builtins_start < stack->builtins_size;
}

static bool is_on_stack(const struct stack *stack, uintptr_t top) {
    return top >= stack->start && is_frame(stack, top, top);
}

/* V8 moves c_entry_fp_ about within its isolate from version to version. We are being called by
 * interpreted code, so it is the word that points to the nearest frame that returns to a builtin.
 */
void stack_find(struct stack *stack, void *isolate) {
    pthread_attr_t attributes;
    void *lowest = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    stack->start = (uintptr_t)lowest;
    stack->end = (uintptr_t)lowest + size;
    v8_embedded_code_range(isolate, &stack->builtins_start, &stack->builtins_size);
    const uintptr_t *words = isolate;
    for (int i = 0; i < SEARCHED_ISOLATE_WORDS; i++)
        if (is_frame(stack, words[i], (uintptr_t)&size) &&
            is_frame(stack, word_at(words[i], CALLERS_FRAME), words[i] + 1) &&
            is_builtin(stack, word_at(words[i], RETURN_ADDRESS)) &&
            (!stack->exit_frame || words[i] < *stack->exit_frame))
            stack->exit_frame = &words[i];
}

/* Follows C++ frames up to the exit frame, and keeps the outermost return addresses. -1 if the
 * chain does not get there. */
static int follow_native_frames(const struct stack *stack, uintptr_t lowest, uintptr_t frame,
                                uintptr_t exit_frame, uint64_t *frames) {
    uintptr_t latest[MOST_NATIVE_FRAMES];
    int steps = 0;
    while (frame < exit_frame && steps < MOST_NATIVE_STEPS && is_frame(stack, frame, lowest)) {
        latest[steps++ % MOST_NATIVE_FRAMES] = word_at(frame, RETURN_ADDRESS);
        lowest = frame + 1;
        frame = word_at(frame, CALLERS_FRAME);
    }
    if (frame != exit_frame)
        return -1;
    int count = 0;
    for (int i = steps > MOST_NATIVE_FRAMES ? steps - MOST_NATIVE_FRAMES : 0; i < steps; i++)
        frames[count++] = latest[i % MOST_NATIVE_FRAMES];
    return count;
}

/* A library such as libc or ICU may use the frame register for something else. The innermost frame
 * that has one is then the first word of the stack that starts a whole chain. */
static int find_native_frames(const struct stack *stack, struct registers registers,
                              uintptr_t exit_frame, uint64_t *frames) {
    int count = follow_native_frames(stack, registers.top, registers.frame, exit_frame, frames);
    uintptr_t frame = (registers.top + 15) & ~(uintptr_t)15;
    for (int words = 0; count < 0 && words < MOST_SEARCHED_WORDS; words += 2, frame += 16)
        count = follow_native_frames(stack, registers.top, frame, exit_frame, frames);
    return count < 0 ? 0 : count;
}

/* Pointers into V8's heap are odd, and its small integers have a low half of zeros. Other frames
 * may look like this too, but what they give is not the address of any bytecode. */
static uintptr_t bytecode_address(uintptr_t frame, uintptr_t lowest) {
    if (frame < lowest - BYTECODE_OFFSET * (intptr_t)sizeof frame ||
        word_at(frame, CONTEXT) % 2 == 0)
        return 0;
    uintptr_t array = word_at(frame, BYTECODE_ARRAY);
    uintptr_t offset = word_at(frame, BYTECODE_OFFSET);
    return array % 2 == 1 && (uint32_t)offset == 0 ? array + (offset >> 32) : 0;
}

int stack_walk(const struct stack *stack, struct registers registers, uint64_t *frames) {
    if (!is_on_stack(stack, registers.top))
        return 0;
    uintptr_t exit_frame = stack->exit_frame ? *stack->exit_frame : 0;
    uintptr_t frame = registers.frame;
    uintptr_t address = registers.address;
    int count = 0;
    if (is_frame(stack, exit_frame, registers.top)) {
        count = find_native_frames(stack, registers, exit_frame, frames);
        frame = exit_frame;
        address = 0;
    }
    for (uintptr_t lowest = registers.top;
         count + 2 <= MOST_FRAMES && is_frame(stack, frame, lowest);
         lowest = frame + 1, frame = word_at(frame, CALLERS_FRAME)) {
        uintptr_t bytecode =
            is_builtin(stack, address) ? bytecode_address(frame, registers.top) : 0;
        if (bytecode)
            frames[count++] = bytecode;
        frames[count++] = address = word_at(frame, RETURN_ADDRESS);
    }
    return count;
}

/* Code that has made no frame has its return address on top of the stack, and the frame register
 * still points to a JavaScript function's frame. A builtin's own frame has no context. */
uintptr_t stack_frameless_caller(const struct stack *stack, struct registers registers) {
    if (!is_on_stack(stack, registers.top) ||
        !is_frame(stack, registers.frame, registers.top + 1) ||
        word_at(registers.frame, CONTEXT) % 2 == 0 || (stack->exit_frame && *stack->exit_frame))
        return 0;
    return word_at(registers.top, word_at(registers.top, 0) == registers.frame);
}
