/* The bodies of jitstat.h's inline calls and macros. Nothing here is for direct use. */
#ifndef JITSTAT_INLINE_H
#define JITSTAT_INLINE_H

#ifndef JITSTAT_H
#error "include jitstat.h instead"
#endif

#ifdef JITSTAT_DISABLE
#include "jitstat_disabled.h"
#else

/* Hosts compile these layouts in, so a change to them takes new names with a higher version. */
struct jitstat_edge_v1 {
    uint64_t ticks;
    uint64_t what;
};

struct jitstat_ring_v1 {
    struct jitstat_edge_v1 *next;
    struct jitstat_edge_v1 *limit;
};

struct jitstat_thread_v1 {
    uint64_t *cells;
    struct jitstat_ring_v1 *ring;
    uint32_t cell_count;
    bool off;
};

JITSTAT_API extern __thread struct jitstat_thread_v1 jitstat_thread_v1
    __attribute__((tls_model("initial-exec")));
JITSTAT_API void jitstat_add_slowly_v1(uint32_t cell, uint64_t amount) __attribute__((cold));
JITSTAT_API void jitstat_edge_slowly_v1(uint64_t what) __attribute__((cold));

static inline uint64_t jitstat_ticks_(void) {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return 0; /* never reached: without a cycle counter, every edge takes the slow path */
#endif
}

/* Only this thread writes its cells, so the flush needs no more than untorn loads and stores.
 * GCC does not fold those into x86's one unlocked instruction, as Clang does. */
static inline void jitstat_increase_(uint64_t *count, uint64_t amount) {
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
    __asm__ volatile("add{q %1, %0| %0, %1}" : "+m"(*count) : "er"(amount) : "cc");
#else
    __atomic_store_n(count, __atomic_load_n(count, __ATOMIC_RELAXED) + amount, __ATOMIC_RELAXED);
#endif
}

static inline void jitstat_add_to_cell_(uint32_t cell, uint64_t amount) {
    if (__builtin_expect(cell < jitstat_thread_v1.cell_count, 1)) {
        jitstat_increase_(jitstat_thread_v1.cells + cell, amount);
    } else if (__builtin_expect(!__atomic_load_n(&jitstat_thread_v1.off, __ATOMIC_RELAXED), 0)) {
        jitstat_add_slowly_v1(cell, amount);
    }
}

/* Off is the straight path: beside a read of the cycle counter, a jump costs nothing. */
static inline void jitstat_edge_(uint64_t what) {
    if (__builtin_expect(__atomic_load_n(&jitstat_thread_v1.off, __ATOMIC_RELAXED), 1))
        return;
    struct jitstat_ring_v1 *ring = jitstat_thread_v1.ring;
    if (__builtin_expect(ring && ring->next < ring->limit, 1)) {
        struct jitstat_edge_v1 *edge = ring->next;
        edge->ticks = jitstat_ticks_();
        edge->what = what;
        __atomic_store_n(&ring->next, edge + 1, __ATOMIC_RELEASE);
    } else {
        jitstat_edge_slowly_v1(what);
    }
}

JITSTAT_INLINE void jitstat_fast(jitstat_site site) {
    jitstat_add_to_cell_(site.index, 1);
}

JITSTAT_INLINE void jitstat_slow(jitstat_site site) {
    jitstat_add_to_cell_(site.index + 1, 1);
}

/* A huge amount takes the slow path, which saturates where a cell could wrap between flushes. */
JITSTAT_INLINE void jitstat_add(jitstat_counter counter, uint64_t amount) {
    if (__builtin_expect(amount <= UINT32_MAX, 1))
        jitstat_add_to_cell_(counter.index, amount);
    else
        jitstat_add_slowly_v1(counter.index, amount);
}

JITSTAT_INLINE void jitstat_count_exit(jitstat_exit exit) {
    jitstat_add_to_cell_(exit.index, 1);
}

JITSTAT_INLINE void jitstat_slow_because(jitstat_miss miss) {
    jitstat_add_to_cell_(miss.slow, 1);
    jitstat_add_to_cell_(miss.index, 1);
}

JITSTAT_INLINE void jitstat_add_misses(jitstat_miss miss, uint64_t count) {
    jitstat_counter counter = {miss.index};
    jitstat_add(counter, count);
}

JITSTAT_INLINE void jitstat_begin(jitstat_phase phase) {
    jitstat_edge_((uint64_t)phase.index << 2);
}

JITSTAT_INLINE void jitstat_end(jitstat_phase phase) {
    jitstat_edge_((uint64_t)phase.index << 2 | 1);
}

/* A struct goes to the library with the size that the caller knows it by, and the library takes
 * the fields past that size as zero. That is how a struct can grow. */
#ifndef JITSTAT_SIZE_
#define JITSTAT_SIZE_(type) sizeof(type)
#endif

JITSTAT_API jitstat_method jitstat_define_method_v1(const jitstat_method_info *info, size_t size);
JITSTAT_API jitstat_site jitstat_define_site_v1(const jitstat_site_info *info, size_t size);
JITSTAT_API jitstat_cause jitstat_define_cause_v1(const jitstat_cause_info *info, size_t size);
JITSTAT_API jitstat_miss jitstat_define_miss_v1(const jitstat_miss_info *info, size_t size);
JITSTAT_API jitstat_site jitstat_sample_site_v1(jitstat_sample *sample,
                                                const jitstat_method_info *method,
                                                size_t method_size, const jitstat_site_info *site,
                                                size_t site_size);
JITSTAT_API bool jitstat_start_sampling_v1(const jitstat_sampling_info *info, size_t size);
JITSTAT_API void jitstat_add_sample_v1(const jitstat_sample_info *info, size_t size);
JITSTAT_API jitstat_frame jitstat_enter_v1(const jitstat_call *call, size_t size);
JITSTAT_API void jitstat_count_inlining_v1(const jitstat_inlining *decision, size_t size);
JITSTAT_API jitstat_counter jitstat_define_inlining_runs_v1(const jitstat_inlining *decision,
                                                            size_t size);

JITSTAT_INLINE jitstat_method jitstat_define_method_as(const jitstat_method_info *info) {
    return jitstat_define_method_v1(info, JITSTAT_SIZE_(jitstat_method_info));
}

JITSTAT_INLINE jitstat_site jitstat_define_site_as(const jitstat_site_info *info) {
    return jitstat_define_site_v1(info, JITSTAT_SIZE_(jitstat_site_info));
}

JITSTAT_INLINE jitstat_cause jitstat_define_cause_as(const jitstat_cause_info *info) {
    return jitstat_define_cause_v1(info, JITSTAT_SIZE_(jitstat_cause_info));
}

JITSTAT_INLINE jitstat_miss jitstat_define_miss_as(const jitstat_miss_info *info) {
    return jitstat_define_miss_v1(info, JITSTAT_SIZE_(jitstat_miss_info));
}

JITSTAT_INLINE jitstat_site jitstat_sample_site(jitstat_sample *sample,
                                                const jitstat_method_info *method,
                                                const jitstat_site_info *site) {
    return jitstat_sample_site_v1(sample, method, JITSTAT_SIZE_(jitstat_method_info), site,
                                  JITSTAT_SIZE_(jitstat_site_info));
}

JITSTAT_INLINE bool jitstat_start_sampling_as(const jitstat_sampling_info *info) {
    return jitstat_start_sampling_v1(info, JITSTAT_SIZE_(jitstat_sampling_info));
}

JITSTAT_INLINE void jitstat_add_sample_as(const jitstat_sample_info *info) {
    jitstat_add_sample_v1(info, JITSTAT_SIZE_(jitstat_sample_info));
}

JITSTAT_INLINE jitstat_frame jitstat_enter(const jitstat_call *call) {
    return jitstat_enter_v1(call, JITSTAT_SIZE_(jitstat_call));
}

JITSTAT_INLINE void jitstat_count_inlining(const jitstat_inlining *decision) {
    jitstat_count_inlining_v1(decision, JITSTAT_SIZE_(jitstat_inlining));
}

JITSTAT_INLINE jitstat_counter jitstat_define_inlining_runs(const jitstat_inlining *decision) {
    return jitstat_define_inlining_runs_v1(decision, JITSTAT_SIZE_(jitstat_inlining));
}

#endif

JITSTAT_INLINE jitstat_span jitstat_innermost(void) {
    jitstat_span span = {UINT64_MAX};
    return span;
}

#define JITSTAT_MEMBER_(member, path, unit, level) jitstat_counter member;
#define JITSTAT_DEFINITION_(member, path, unit, level) jitstat_define_counter_as(path, unit, level),

#define JITSTAT_PASTE_(left, right) left##right
#define JITSTAT_UNIQUE_(number) JITSTAT_PASTE_(jitstat_scope_, number)
#define JITSTAT_GUARD_(type, stop)                                                                 \
    type JITSTAT_UNIQUE_(__COUNTER__) __attribute__((cleanup(stop), unused))

struct jitstat_timer_ {
    jitstat_counter counter;
    uint64_t start;
};

static inline struct jitstat_timer_ jitstat_start_timer_(jitstat_counter counter) {
    struct jitstat_timer_ timer = {counter, counter.index ? jitstat_now() : 0};
    return timer;
}

static inline void jitstat_stop_timer_(const struct jitstat_timer_ *timer) {
    uint64_t now = timer->counter.index ? jitstat_now() : 0;
    if (now > timer->start)
        jitstat_add(timer->counter, now - timer->start);
}

static inline jitstat_phase jitstat_start_scope_(bool wanted, jitstat_phase phase) {
    if (wanted)
        jitstat_begin(phase);
    else
        phase.index = 0;
    return phase;
}

static inline void jitstat_stop_scope_(const jitstat_phase *phase) {
    if (phase->index)
        jitstat_end(*phase);
}

#endif
