/* The bodies of all calls under JITSTAT_DISABLE. Nothing here is for direct use. */
#ifndef JITSTAT_DISABLED_H
#define JITSTAT_DISABLED_H

#include <errno.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* clang-format off */
#define JITSTAT_GIVES_(type, ...) { type none = __VA_ARGS__; return none; }
#define JITSTAT_GIVES_SINK_ { static uint64_t sink; return &sink; }

JITSTAT_API bool jitstat_enabled(void) { return false; }
JITSTAT_API void jitstat_describe(const char *vm, const char *what_fast_and_slow_mean) {}
JITSTAT_API void jitstat_label_hits_as_samples(bool as_samples) {}
JITSTAT_API void jitstat_set_flush_interval(uint32_t milliseconds) {}
JITSTAT_API void jitstat_mark(const char *name) {}
JITSTAT_API void jitstat_flush(void) {}
JITSTAT_API void jitstat_crash_flush(void) {}
JITSTAT_API void jitstat_finish(void) {}
JITSTAT_API void jitstat_finish_in_handler(void) {}
JITSTAT_API void jitstat_before_exec(void) {}
JITSTAT_API void jitstat_exec_failed(void) {}
JITSTAT_API void jitstat_stop_flush_thread(void) {}
JITSTAT_API void jitstat_start_flush_thread(void) {}
JITSTAT_API uint64_t jitstat_now(void) { return 0; }
JITSTAT_API jitstat_method jitstat_define_method(const char *unit, uint64_t id, const char *name,
        uint32_t line) JITSTAT_GIVES_(jitstat_method, {0})
JITSTAT_API jitstat_site jitstat_define_site(jitstat_method method, uint32_t bc_index,
        const char *bytecode, uint32_t line) JITSTAT_GIVES_(jitstat_site, {0})
JITSTAT_API jitstat_site jitstat_define_opcode(const char *bytecode)
    JITSTAT_GIVES_(jitstat_site, {0})
JITSTAT_API void jitstat_fast(jitstat_site site) {}
JITSTAT_API void jitstat_slow(jitstat_site site) {}
JITSTAT_API void jitstat_add_hits(jitstat_site site, uint64_t fast, uint64_t slow) {}
JITSTAT_API jitstat_counter jitstat_define_typed_op(const char *name)
    JITSTAT_GIVES_(jitstat_counter, {0})
JITSTAT_API jitstat_counter jitstat_define_counter(const char *path)
    JITSTAT_GIVES_(jitstat_counter, {0})
JITSTAT_API jitstat_counter jitstat_define_counter_as(const char *path, jitstat_unit unit,
        jitstat_level level) JITSTAT_GIVES_(jitstat_counter, {0})
JITSTAT_API jitstat_counter jitstat_find_counter(const char *path)
    JITSTAT_GIVES_(jitstat_counter, {0})
JITSTAT_API void jitstat_add(jitstat_counter counter, uint64_t amount) {}
JITSTAT_API void jitstat_add_code_sites(jitstat_counter counter, int64_t sites) {}
JITSTAT_API void jitstat_define_ratio(const char *name, const char *part,
        const char *const *whole, size_t whole_count) {}
JITSTAT_API uint64_t *jitstat_counter_address(jitstat_counter counter) JITSTAT_GIVES_SINK_
JITSTAT_API uint64_t *jitstat_fast_address(jitstat_site site) JITSTAT_GIVES_SINK_
JITSTAT_API uint64_t *jitstat_slow_address(jitstat_site site) JITSTAT_GIVES_SINK_
JITSTAT_API void jitstat_watch64(jitstat_counter counter, const uint64_t *variable) {}
JITSTAT_API void jitstat_watch32(jitstat_counter counter, const uint32_t *variable) {}
JITSTAT_API void jitstat_unwatch(const void *variable) {}
JITSTAT_API uint64_t jitstat_read(jitstat_counter counter) { return 0; }
JITSTAT_API void jitstat_read_all(jitstat_visitor *visit, void *context) {}
JITSTAT_API void jitstat_reset(void) {}
JITSTAT_API jitstat_gauge jitstat_define_gauge(const char *name, jitstat_unit unit)
    JITSTAT_GIVES_(jitstat_gauge, {NULL})
JITSTAT_API void jitstat_set_gauge(jitstat_gauge gauge, int64_t value) {}
JITSTAT_API void jitstat_add_gauge(jitstat_gauge gauge, int64_t change) {}
JITSTAT_API int64_t jitstat_read_gauge(jitstat_gauge gauge) { return 0; }
JITSTAT_API jitstat_histogram jitstat_define_histogram(const char *name, uint64_t bucket_size)
    JITSTAT_GIVES_(jitstat_histogram, {NULL})
JITSTAT_API void jitstat_observe(jitstat_histogram histogram, uint64_t value) {}
JITSTAT_API jitstat_exit jitstat_define_exit(jitstat_site site, const char *reason)
    JITSTAT_GIVES_(jitstat_exit, {0})
JITSTAT_API void jitstat_count_exit(jitstat_exit exit) {}
JITSTAT_API void jitstat_count_exit_with_stack(jitstat_exit exit, jitstat_stack_walker *walk,
        void *context) {}
JITSTAT_API void jitstat_sample_exit_stacks(uint32_t one_in) {}
JITSTAT_API jitstat_phase jitstat_define_phase(const char *name) JITSTAT_GIVES_(jitstat_phase, {0})
JITSTAT_API jitstat_phase jitstat_define_yielding_phase(const char *name)
    JITSTAT_GIVES_(jitstat_phase, {0})
JITSTAT_API void jitstat_begin(jitstat_phase phase) {}
JITSTAT_API void jitstat_end(jitstat_phase phase) {}
JITSTAT_API void jitstat_suspend(void) {}
JITSTAT_API void jitstat_resume(void) {}
JITSTAT_API const char *jitstat_current_phase(void) { return NULL; }
JITSTAT_API void jitstat_name_thread(const char *name) {}
JITSTAT_API void jitstat_add_duration(jitstat_phase phase, uint64_t nanoseconds) {}
JITSTAT_API void jitstat_add_parallel_time(jitstat_phase phase, uint64_t nanoseconds) {}
JITSTAT_API jitstat_span jitstat_open_span(jitstat_phase phase) JITSTAT_GIVES_(jitstat_span, {0})
JITSTAT_API void jitstat_close_span(jitstat_span span) {}
JITSTAT_API void jitstat_set_text(jitstat_span span, const char *key, const char *text) {}
JITSTAT_API void jitstat_set_number(jitstat_span span, const char *key, int64_t number) {}
JITSTAT_API void jitstat_add_number(jitstat_span span, const char *key, int64_t amount) {}
JITSTAT_API jitstat_span jitstat_gc_begin_cycle(const char *kind, const char *reason)
    JITSTAT_GIVES_(jitstat_span, {0})
JITSTAT_API void jitstat_gc_begin_slice(jitstat_span cycle, const char *reason,
        uint64_t budget_ns, const char *first_state) {}
JITSTAT_API void jitstat_gc_end_slice(const char *last_state) {}
JITSTAT_API void jitstat_gc_begin_nursery(const char *reason) {}
JITSTAT_API void jitstat_gc_end_nursery(void) {}
JITSTAT_API uint64_t jitstat_gc_longest_pause(void) { return 0; }
JITSTAT_API void jitstat_gc_clear_longest_pause(void) {}
JITSTAT_API jitstat_gc_times jitstat_gc_times_since(jitstat_gc_times earlier)
    JITSTAT_GIVES_(jitstat_gc_times, {0, 0})
JITSTAT_API void jitstat_gc_set_callback(jitstat_gc_callback *callback, void *context) {}
JITSTAT_API jitstat_type jitstat_define_type(const char *name, unsigned flags,
        jitstat_type inner) JITSTAT_GIVES_(jitstat_type, {0})
JITSTAT_API jitstat_tuple jitstat_define_tuple(const jitstat_type *types, size_t count)
    JITSTAT_GIVES_(jitstat_tuple, {0})
JITSTAT_API jitstat_signature jitstat_define_signature(const char *text)
    JITSTAT_GIVES_(jitstat_signature, {NULL})
JITSTAT_API jitstat_frame jitstat_enter(const jitstat_call *call)
    JITSTAT_GIVES_(jitstat_frame, {0, 0})
JITSTAT_API void jitstat_leave(jitstat_frame frame) {}
JITSTAT_API void jitstat_count_osr(jitstat_frame frame) {}
JITSTAT_API void jitstat_saw_type(jitstat_site site, jitstat_type type) {}
JITSTAT_API void jitstat_saw_dispatch(jitstat_site site, uint32_t result_index) {}
JITSTAT_API void jitstat_saw_value(jitstat_site site, const char *value) {}
JITSTAT_API void jitstat_count_inlining(const jitstat_inlining *decision) {}
JITSTAT_API jitstat_counter jitstat_define_inlining_runs(const jitstat_inlining *decision)
    JITSTAT_GIVES_(jitstat_counter, {0})
JITSTAT_API int jitstat_start(const char *path) { return ENOSYS; }
JITSTAT_API void jitstat_stop(void) {}
JITSTAT_API void jitstat_stand_by(void) {}
JITSTAT_API jitstat_method jitstat_define_method_as(const jitstat_method_info *info)
    JITSTAT_GIVES_(jitstat_method, {0})
JITSTAT_API jitstat_site jitstat_define_line(jitstat_method method, uint32_t line)
    JITSTAT_GIVES_(jitstat_site, {0})
JITSTAT_API jitstat_site jitstat_define_site_as(const jitstat_site_info *info)
    JITSTAT_GIVES_(jitstat_site, {0})
JITSTAT_API void jitstat_retire(jitstat_method method) {}
JITSTAT_API void jitstat_set_library(const char *unit) {}
JITSTAT_API void jitstat_set_source(const char *unit, const char *text, size_t size) {}
JITSTAT_API jitstat_cause jitstat_define_cause(const char *name, const char *advice,
        uint64_t ns_per_hit) JITSTAT_GIVES_(jitstat_cause, {0})
JITSTAT_API jitstat_cause jitstat_define_cause_as(const jitstat_cause_info *info)
    JITSTAT_GIVES_(jitstat_cause, {0})
JITSTAT_API jitstat_miss jitstat_define_miss(jitstat_site site, jitstat_cause cause,
        const char *detail) JITSTAT_GIVES_(jitstat_miss, {0, 0})
JITSTAT_API jitstat_miss jitstat_define_miss_as(const jitstat_miss_info *info)
    JITSTAT_GIVES_(jitstat_miss, {0, 0})
JITSTAT_API void jitstat_slow_because(jitstat_miss miss) {}
JITSTAT_API void jitstat_add_misses(jitstat_miss miss, uint64_t count) {}
JITSTAT_API jitstat_tier jitstat_define_tier(const char *name, jitstat_tier_kind kind)
    JITSTAT_GIVES_(jitstat_tier, {0})
JITSTAT_API bool jitstat_start_sampling(jitstat_sampler *sampler, void *context) { return false; }
JITSTAT_API void jitstat_stop_sampling(void) {}
JITSTAT_API jitstat_site jitstat_sample_site(jitstat_sample *sample,
        const jitstat_method_info *method, const jitstat_site_info *site)
    JITSTAT_GIVES_(jitstat_site, {0})
JITSTAT_API void jitstat_add_sample(const jitstat_site *stack, size_t depth, jitstat_tier tier,
        uint64_t nanoseconds) {}
JITSTAT_API void jitstat_add_lost_sample(uint64_t nanoseconds) {}
JITSTAT_API uint64_t jitstat_cpu_elapsed(void) { return 0; }
JITSTAT_API void jitstat_compiled(jitstat_method method, jitstat_tier tier, uint64_t code_bytes) {}
JITSTAT_API void jitstat_compiled_at(jitstat_site start, jitstat_tier tier, uint64_t code_bytes,
        const char *reason) {}
JITSTAT_API void jitstat_invalidated(jitstat_method method, jitstat_site culprit,
        const char *reason) {}
JITSTAT_API void jitstat_aborted(jitstat_site site, const char *reason) {}
JITSTAT_API uint64_t *jitstat_exit_address(jitstat_exit exit) JITSTAT_GIVES_SINK_
JITSTAT_API jitstat_checkpoint jitstat_take_checkpoint(void) JITSTAT_GIVES_(jitstat_checkpoint, {0})
JITSTAT_API void jitstat_unwind(jitstat_checkpoint checkpoint) {}
JITSTAT_API void jitstat_notice(const char *sentence) {}
JITSTAT_API void jitstat_add_trials(jitstat_miss miss, uint64_t count) {}
JITSTAT_API bool jitstat_start_sampling_as(const jitstat_sampling_info *info) { return false; }
JITSTAT_API void jitstat_add_sample_as(const jitstat_sample_info *info) {}
JITSTAT_API void jitstat_allocated(void *address, size_t size, jitstat_sampler *describe,
        void *context) {}
JITSTAT_API void jitstat_freed(const void *address) {}
JITSTAT_API bool jitstat_may_probe(void) { return false; }
JITSTAT_API void jitstat_begin_own_work(void) {}
JITSTAT_API void jitstat_end_own_work(const char *work) {}
JITSTAT_API void jitstat_add_own_time(const char *work, uint64_t nanoseconds) {}
JITSTAT_API bool jitstat_start_chore(jitstat_chore *chore, void *context) { return false; }
JITSTAT_API void jitstat_stop_chore(jitstat_chore *chore) {}
JITSTAT_API void jitstat_wait_changed(int32_t thread_id) {}
JITSTAT_API jitstat_span jitstat_open_span_in(jitstat_phase phase, jitstat_span parent)
    JITSTAT_GIVES_(jitstat_span, {0})
/* clang-format on */

#pragma GCC diagnostic pop

#endif
