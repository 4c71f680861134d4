/* An object gets its class only after its memory has been handed out. So a block for an object is
 * first picked here, with a note of the stack, and offered to the recorder at the allocator's next
 * call. It then stands for all the bytes since the last pick, and the recorder picks again. */
#include "allocations.h"

#include "intercept.h"
#include "recorder/vms/common/mix.h"
#include "stacks.h"
#include "support.h"
#include "task_phases.h"
#include "threads.h"

#include <internal/pycore_object.h>
#include <internal/pycore_runtime.h>

enum {
    DOMAINS = 3,
    MOST_FRAMES = 256,
    LONGEST_PREFIX = 32,
    SMALL_OBJECT = 480, /* pymalloc takes up to 512 bytes, and debug hooks add 32 at most */
    LEAST_GAP = 1024,
    WIDEST_GAP = 1 << 20
};

static PyMemAllocatorEx plain[DOMAINS];
static bool is_wrapped;
static volatile bool is_on;

/* One allocator passes large blocks on to another, and they must count once. */
static _Thread_local bool is_nested __attribute__((tls_model("initial-exec")));

static struct {
    char *address; /* NULL for none */
    size_t size;
    size_t weight;
    size_t depth;
    struct step steps[MOST_FRAMES];
} held;

static int64_t bytes_to_pick;
static uint32_t mean_gap = LEAST_GAP, gap;

static size_t note_stack(PyThreadState *thread, struct step *steps) {
    size_t depth = 0;
    const vm_frame *frame = *vm_top_frame_slot(thread);
    for (; frame && depth < MOST_FRAMES; frame = frame->previous) {
        PyCodeObject *code =
            vm_frame_is_entry(frame) ? NULL : (PyCodeObject *)vm_frame_executable(frame);
        if (code && PyCode_Check(code) && frame_unit(NULL, frame, code, &steps[depth].unit))
            steps[depth++].code = code;
    }
    return depth;
}

static jitstat_sample_result describe(jitstat_sample *sample, const struct step *steps,
                                      size_t depth) {
    struct walk walk = {.sample = sample};
    PyThreadState *thread = threads_find(&walk.guard, gettid());
    struct step running[MOST_FRAMES];
    if (thread && !steps)
        depth = note_stack(thread, running);
    if (thread)
        sample->phase_count =
            task_phases_of(&walk.guard, thread->context, sample->phases, sample->phase_count);
    else
        stack_push_name(sample, "(native thread)");
    for (const struct step *step = steps ? steps : running; depth-- > 0; step++)
        if (!stack_push_code(&walk, step->code, step->unit))
            return JITSTAT_SAMPLE_LOST;
    return JITSTAT_SAMPLE_TAKEN;
}

/* The context is the detail. */
static jitstat_sample_result describe_buffer(jitstat_sample *sample) {
    sample->detail = sample->context;
    return describe(sample, NULL, 0);
}

/* The collector's links, and a dict and weak references, may come before the object. */
static const char *class_of_held(void) {
    struct guard guard = {0};
    for (size_t prefix = 0; prefix <= LONGEST_PREFIX && prefix + sizeof(PyObject) <= held.size;
         prefix += 16) {
        PyTypeObject *class = ((PyObject *)(held.address + prefix))->ob_type;
        if (guard_is_object(&guard, class, sizeof *class) && PyType_Check(class) &&
            _PyType_PreHeaderSize(class) == prefix)
            return guard_string(&guard, class->tp_name);
    }
    return NULL;
}

static jitstat_sample_result describe_held(jitstat_sample *sample) {
    *(bool *)sample->context = true;
    sample->detail = class_of_held();
    return describe(sample, held.steps, held.depth);
}

/* The gap settles where the recorder takes about one pick in nine. */
void allocations_catch_up(void) {
    if (!held.address || !is_main_interpreter())
        return;
    bool is_taken = false;
    jitstat_allocated(held.address, held.weight, describe_held, &is_taken);
    held.address = NULL;
    mean_gap = is_taken ? Py_MAX(mean_gap - mean_gap / 16, LEAST_GAP)
                        : Py_MIN(mean_gap + mean_gap / 128, WIDEST_GAP);
}

static size_t weigh(size_t size) {
    static uint64_t chance;
    if (size >= mean_gap) {
        bytes_to_pick += (int64_t)size;
        return size;
    }
    size_t weight = 0;
    for (; bytes_to_pick < 0; bytes_to_pick += gap) {
        weight += gap;
        chance = mix(chance, size);
        gap = mean_gap / 2 + (uint32_t)(chance >> 32) % mean_gap;
    }
    return weight;
}

/* Fresh memory is cleared, so that an earlier object's class cannot be taken for this one's. */
__attribute__((noinline)) static void hold(void *address, size_t size, bool is_fresh) {
    size_t weight = weigh(size);
    if (!is_main_interpreter())
        return;
    allocations_catch_up();
    if (is_fresh)
        memset(address, 0, Py_MIN(size, LONGEST_PREFIX + sizeof(PyObject)));
    held.address = address;
    held.size = size;
    held.weight = weight;
    held.depth = note_stack(PyThreadState_Get(), held.steps);
}

/* As vm_is_finalizing, without a call. */
static inline const void *vm_finalizing_thread(void) {
    const void *thread;
    memcpy(&thread, &_PyRuntime._finalizing, sizeof thread);
    return thread;
}

/* What is freed as the interpreter ends was alive at the program's end. */
static inline bool is_reporting(void) {
    return is_on && !is_nested && !vm_finalizing_thread();
}

static inline bool begin(PyMemAllocatorDomain domain, void *freed) {
    if (!is_reporting())
        return false;
    if (domain == PYMEM_DOMAIN_OBJ && __builtin_expect(held.address != NULL, 0))
        allocations_catch_up();
    if (freed)
        jitstat_freed(freed);
    is_nested = true;
    return true;
}

static inline void *end(PyMemAllocatorDomain domain, void *address, size_t size, bool is_fresh,
                        const char *detail) {
    if (address && domain != PYMEM_DOMAIN_OBJ)
        jitstat_allocated(address, size, describe_buffer, (void *)detail);
    else if (address && ((bytes_to_pick -= (int64_t)size) < 0 || size >= mean_gap))
        hold(address, size, is_fresh);
    is_nested = false;
    return address;
}

/* Counts an object that needs nothing more: it is not picked, and is too small to be passed on. */
static inline bool passes_quickly(PyMemAllocatorDomain domain, size_t size) {
    if (domain != PYMEM_DOMAIN_OBJ || size > SMALL_OBJECT || bytes_to_pick < (int64_t)size ||
        held.address)
        return false;
    bytes_to_pick -= (int64_t)size;
    return true;
}

/* A block that is resized counts as freed and allocated anew. */
#define WRAP(name, domain, inner, detail)                                                          \
    static __attribute__((noinline)) void *name##_watched_malloc(void *context, size_t size) {     \
        return begin(domain, NULL)                                                                 \
                   ? end(domain, (inner).malloc(context, size), size, true, detail)                \
                   : (inner).malloc(context, size);                                                \
    }                                                                                              \
    static void *name##_malloc(void *context, size_t size) {                                       \
        return passes_quickly(domain, size) ? (inner).malloc(context, size)                        \
                                            : name##_watched_malloc(context, size);                \
    }                                                                                              \
    static void *name##_calloc(void *context, size_t count, size_t size) {                         \
        return begin(domain, NULL) ? end(domain, (inner).calloc(context, count, size),             \
                                         count * size, false, detail)                              \
                                   : (inner).calloc(context, count, size);                         \
    }                                                                                              \
    static void *name##_realloc(void *context, void *old, size_t size) {                           \
        return begin(domain, old)                                                                  \
                   ? end(domain, (inner).realloc(context, old, size), size, !old, detail)          \
                   : (inner).realloc(context, old, size);                                          \
    }

#define WRAP_DOMAIN(name, domain)                                                                  \
    WRAP(name, domain, plain[domain], NULL)                                                        \
    static void name##_free(void *context, void *address) {                                        \
        if (begin(domain, address))                                                                \
            is_nested = false;                                                                     \
        plain[domain].free(context, address);                                                      \
    }

WRAP_DOMAIN(raw, PYMEM_DOMAIN_RAW)
WRAP_DOMAIN(memory, PYMEM_DOMAIN_MEM)
WRAP_DOMAIN(object, PYMEM_DOMAIN_OBJ)

static const PyMemAllocatorEx wrappers[DOMAINS] = {
    [PYMEM_DOMAIN_RAW] = {NULL, raw_malloc, raw_calloc, raw_realloc, raw_free},
    [PYMEM_DOMAIN_MEM] = {NULL, memory_malloc, memory_calloc, memory_realloc, memory_free},
    [PYMEM_DOMAIN_OBJ] = {NULL, object_malloc, object_calloc, object_realloc, object_free},
};

static bool are_wrappers_outermost(void) {
    PyMemAllocatorEx outermost;
    PyMem_GetAllocator(PYMEM_DOMAIN_OBJ, &outermost);
    return outermost.malloc == object_malloc;
}

/* The context stays the same, so a thread without the GIL may meet any mix of old and new. */
static void wrap_domains(void) {
    for (int domain = 0; domain < DOMAINS; domain++) {
        PyMemAllocatorEx wrapper = wrappers[domain];
        PyMem_GetAllocator(domain, &plain[domain]);
        wrapper.ctx = plain[domain].ctx;
        PyMem_SetAllocator(domain, &wrapper);
    }
    is_wrapped = true;
}

/* tracemalloc puts back the allocators that it found, which may be older than the wrappers. */
static void after_tracemalloc_stops(void) {
    if (is_on && !are_wrappers_outermost())
        wrap_domains();
}

/* PyDataMem_Handler, which is part of numpy's stable ABI. */
struct numpy_handler {
    char name[127];
    uint8_t version;
    struct numpy_allocator {
        void *context;
        void *(*malloc)(void *context, size_t size);
        void *(*calloc)(void *context, size_t count, size_t size);
        void *(*realloc)(void *context, void *address, size_t size);
        void (*free)(void *context, void *address, size_t size);
    } allocator;
};

static struct numpy_allocator plain_numpy;

WRAP(numpy, PYMEM_DOMAIN_RAW, plain_numpy, "numpy.ndarray")

static void numpy_free(void *context, void *address, size_t size) {
    if (is_reporting())
        jitstat_freed(address);
    plain_numpy.free(context, address, size);
}

/* numpy 1.22 is the first with a handler. Its table of functions gives its version, and the
 * handler. */
static struct numpy_handler *find_numpy_handler(void) {
    enum { GET_FEATURE_VERSION = 211, DEFAULT_HANDLER = 306, NUMPY_1_22 = 0x0f };
    PyObject *capsule = attribute_of_module("numpy._core._multiarray_umath", "_ARRAY_API");
    if (!capsule)
        capsule = attribute_of_module("numpy.core._multiarray_umath", "_ARRAY_API");
    void **table =
        capsule && PyCapsule_IsValid(capsule, NULL) ? PyCapsule_GetPointer(capsule, NULL) : NULL;
    if (!table || ((unsigned (*)(void))table[GET_FEATURE_VERSION])() < NUMPY_1_22)
        return NULL;
    PyObject *handler = *(PyObject **)table[DEFAULT_HANDLER];
    return PyCapsule_IsValid(handler, "mem_handler") ? PyCapsule_GetPointer(handler, "mem_handler")
                                                     : NULL;
}

void allocations_look_for_libraries(void) {
    if (!is_on)
        return;
    intercept("_tracemalloc", "stop", NULL, after_tracemalloc_stops);
    struct numpy_handler *handler = plain_numpy.malloc ? NULL : find_numpy_handler();
    if (!handler)
        return;
    plain_numpy = handler->allocator;
    handler->allocator = (struct numpy_allocator){plain_numpy.context, numpy_malloc, numpy_calloc,
                                                  numpy_realloc, numpy_free};
}

void allocations_start(void) {
    if (!is_wrapped)
        wrap_domains();
    is_on = true;
}

/* Wrappers that another tool has wrapped in turn must stay. They then only pass calls on. */
void allocations_stop(void) {
    allocations_catch_up();
    is_on = false;
    if (!is_wrapped || !are_wrappers_outermost() || vm_is_finalizing())
        return;
    for (int domain = 0; domain < DOMAINS; domain++)
        PyMem_SetAllocator(domain, &plain[domain]);
    is_wrapped = false;
}
