#include "recorder/vms/ruby/stat_names.h"

#include <string.h>

/* The first rule that matches a key applies. What the pattern's * matched replaces the path's. */
struct rule {
    const char *pattern;
    const char *path;
    enum stat_role role;
    jitstat_unit unit;
};

#define COUNTER(pattern, path)                                                                     \
    { pattern, path, STAT_COUNTER, JITSTAT_COUNT }
#define SPECIAL(pattern, path, role)                                                               \
    { pattern, path, role, JITSTAT_COUNT }
#define LEVEL(key)                                                                                 \
    { key, key, STAT_GAUGE, JITSTAT_COUNT }

static const struct rule zjit_rules[] = {
    SPECIAL("ccall_*", "ccall/*", STAT_DETAIL),
    SPECIAL("not_inlined_cfuncs_*", "not_inlined_cfuncs/*", STAT_DETAIL),
    SPECIAL("not_annotated_cfuncs_*", "not_annotated_cfuncs/*", STAT_DETAIL),

    SPECIAL("side_exit_count", "exit", STAT_TOTAL),
    SPECIAL("exit_compile_error", "exit/compile_error", STAT_TOTAL),
    SPECIAL("exit_unhandled_yarv_insn", "exit/unhandled_yarv_insn", STAT_TOTAL),
    SPECIAL("exit_unhandled_hir_insn", "exit/unhandled_hir_insn", STAT_TOTAL),
    COUNTER("exit_*", "exit/*"),
    COUNTER("compile_error_*", "exit/compile_error/*"),
    SPECIAL("unhandled_yarv_insn_*", "exit/unhandled_yarv_insn/*", STAT_SPARSE),
    COUNTER("unhandled_hir_insn_*", "exit/unhandled_hir_insn/*"),

    SPECIAL("send_count", "send", STAT_TOTAL),
    SPECIAL("dynamic_send_count", "send/dynamic", STAT_TOTAL),
    SPECIAL("optimized_send_count", "send/optimized", STAT_TOTAL),
    SPECIAL("send_fallback_uncategorized", "send/dynamic/uncategorized", STAT_TOTAL),
    COUNTER("send_fallback_*", "send/dynamic/*"),
    SPECIAL("uncategorized_fallback_yarv_insn_*", "send/dynamic/uncategorized/*", STAT_SPARSE),
    COUNTER("*_optimized_send_count", "send/optimized/*"),

    SPECIAL("dynamic_*_count", "*_fallback", STAT_TOTAL),
    COUNTER("getivar_fallback_*", "getivar_fallback/*"),
    COUNTER("setivar_fallback_*", "setivar_fallback/*"),
    COUNTER("definedivar_fallback_*", "definedivar_fallback/*"),

    COUNTER("unspecialized_send_def_type_*", "unspecialized_send_def_type/*"),
    COUNTER("unspecialized_send_without_block_def_type_*",
            "unspecialized_send_without_block_def_type/*"),
    COUNTER("complex_arg_pass_*", "complex_arg_pass/*"),
    COUNTER("invokeblock_handler_*", "invokeblock_handler/*"),

    {"*_time_ns", "time/*", STAT_COUNTER, JITSTAT_NANOSECONDS},
    {"*_bytes", "*_bytes", STAT_GAUGE, JITSTAT_BYTES},
    COUNTER("*", "*"),
};

static const struct rule yjit_rules[] = {
    SPECIAL("side_exit_count", "exit", STAT_TOTAL),
    SPECIAL("total_exit_count", "", STAT_DERIVED),
    SPECIAL("exit_*", "exit/*", STAT_SPARSE),
    SPECIAL("invalidation_count", "invalidate", STAT_TOTAL),
    COUNTER("invalidate_*", "invalidate/*"),

    COUNTER("send_*", "send_fallback/*"),
    COUNTER("invokeblock_*", "invokeblock_fallback/*"),
    COUNTER("invokesuper_*", "invokesuper_fallback/*"),
    COUNTER("guard_send_*", "guard_send/*"),
    COUNTER("guard_invokeblock_*", "guard_invokeblock/*"),
    COUNTER("guard_invokesuper_*", "guard_invokesuper/*"),

    {"*_time_ns", "time/*", STAT_COUNTER, JITSTAT_NANOSECONDS},
    {"yjit_active_ns", "yjit_active", STAT_COUNTER, JITSTAT_NANOSECONDS},
    {"*_size", "*_size", STAT_GAUGE, JITSTAT_BYTES},
    {"*_bytes", "*_bytes", STAT_GAUGE, JITSTAT_BYTES},
    LEVEL("live_iseq_count"),
    LEVEL("live_page_count"),
    LEVEL("freed_page_count"),
    LEVEL("object_shape_count"),
    LEVEL("max_inline_versions"),
    COUNTER("*", "*"),
};

static const struct ratio {
    enum jit jit;
    const char *key;
    const char *name;
    const char *part;
    const char *whole[2];
} ratios[] = {
    {ZJIT, "send_count", "sends optimized", "send/optimized", {"send"}},
    {ZJIT, "send_count", "sends dynamic", "send/dynamic", {"send"}},
    {ZJIT,
     "guard_type_count",
     "type guards failed",
     "exit/guard_type_failure",
     {"guard_type_count"}},
    {ZJIT,
     "guard_shape_count",
     "shape guards failed",
     "exit/guard_shape_failure",
     {"guard_shape_count"}},
    {ZJIT,
     "vm_insn_count",
     "instructions in ZJIT",
     "zjit_insn_count",
     {"zjit_insn_count", "vm_insn_count"}},
    {YJIT, "num_send", "sends dynamic", "num_send_dynamic", {"num_send"}},
    {YJIT, "num_send", "sends polymorphic", "num_send_polymorphic", {"num_send"}},
    {YJIT, "num_send", "C calls inlined", "num_send_cfunc_inline", {"num_send_cfunc"}},
    {YJIT,
     "side_exit_count",
     "side exits among all exits",
     "exit",
     {"exit", "leave_interp_return"}},
    {YJIT,
     "vm_insns_count",
     "instructions in YJIT",
     "yjit_insns_count",
     {"yjit_insns_count", "vm_insns_count"}},
};

/* Method names such as Integer#/ must stay one part of the path. */
static void expand(const struct rule *rule, const char *key, char *path, size_t capacity) {
    const char *matched = key + strcspn(rule->pattern, "*");
    size_t length = strlen(key) + 1 - strlen(rule->pattern);
    char *end = path;
    for (const char *letter = rule->path; *letter; letter++) {
        if (*letter != '*') {
            *end++ = *letter;
            continue;
        }
        for (size_t i = 0; i < length && end + strlen(letter) + 2 < path + capacity; i++) {
            if (matched[i] == '/' || matched[i] == '\\')
                *end++ = '\\';
            *end++ = matched[i];
        }
    }
    *end = '\0';
}

static bool matches(const char *pattern, const char *key) {
    const char *star = strchr(pattern, '*');
    if (!star)
        return strcmp(pattern, key) == 0;
    size_t length = strlen(key);
    return length + 1 >= strlen(pattern) && strncmp(pattern, key, (size_t)(star - pattern)) == 0 &&
           strcmp(star + 1, key + length - strlen(star + 1)) == 0;
}

struct stat_name stat_name_of(enum jit jit, const char *key) {
    const struct rule *rule = jit == ZJIT ? zjit_rules : yjit_rules;
    while (!matches(rule->pattern, key))
        rule++;
    struct stat_name name = {.role = rule->role, .unit = rule->unit};
    expand(rule, key, name.path, sizeof name.path);
    return name;
}

void stat_define_ratios(enum jit jit, const char *key) {
    for (const struct ratio *ratio = ratios; ratio < ratios + sizeof ratios / sizeof *ratios;
         ratio++)
        if (ratio->jit == jit && strcmp(ratio->key, key) == 0)
            jitstat_define_ratio(ratio->name, ratio->part, ratio->whole, ratio->whole[1] ? 2 : 1);
}
