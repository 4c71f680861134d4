#include "viewer/print/html/words.h"

#include <glib.h>

/* A name that is not here is shown with spaces for its underscores. */
/* clang-format off */
static const struct word {
    const char *name;
    const char *heading;
    const char *meaning;
} words[] = {
    {"aborts", "Failed compilations"},
    {"at_fault", "At fault", "The method to change: its own work grows faster than the input."},
    {"bcIndex", "Offset", "Where the bytecode is in its method."},
    {"call", "Library call"},
    {"calls_exponent", "Growth of calls"},
    {"compiles", "Compilations"},
    {"cpu_time", "CPU time"},
    {"exits", "Exits", "Jumps from compiled code back to the interpreter, when an assumption failed."},
    {"exponent", "Growth of time", "The power of the size that the time follows: 2 is its square."},
    {"fast", "Fast hits", "Runs of a bytecode in the VM's specialised code."},
    {"fixable", "Has a cure"},
    {"gain", "Saving"},
    {"gc_share", "GC share"},
    {"gc_time", "GC time"},
    {"hits", "Hits", "Runs of a bytecode."},
    {"invalidations", "Code thrown away"},
    {"max", "Longest"},
    {"max_pause", "Longest pause"},
    {"min", "Shortest"},
    {"mutator_time", "Time outside GC"},
    {"native", "In C", "In C functions that it called."},
    {"osr_hits", "Entries in a loop"},
    {"p50", "Median"},
    {"p90", "90th percentile"},
    {"p99", "99th percentile"},
    {"recorder_time", "Cost of recording"},
    {"self", "Own", "Without the methods that it calls."},
    {"self_share", "Own share"},
    {"slow", "Slow hits", "Runs of a bytecode in the VM's general code."},
    {"text", "Source"},
    {"tier", "Tier", "A way of running code, such as the interpreter or one of the JIT compilers."},
    {"typerate", "Typerate", "The percentage of bytecodes run that took the VM's fast, specialised path."},
    {"unit", "File"},
    {"unsampled_time", "Time not sampled", "CPU time that is in no method here."},
};
/* clang-format on */

static const struct word *word_for(const char *name) {
    for (const struct word *word = words; word < words + G_N_ELEMENTS(words); word++)
        if (strcmp(word->name, name) == 0)
            return word;
    return NULL;
}

char *heading_of(const char *column) {
    const struct word *word = word_for(column);
    const char *suffix = strrchr(column, '_');
    if (word)
        return g_strdup(word->heading);
    if (suffix && (strcmp(suffix, "_old") == 0 || strcmp(suffix, "_change") == 0)) {
        g_autofree char *stem = g_strndup(column, (size_t)(suffix - column));
        g_autofree char *heading = heading_of(stem);
        return g_strconcat(heading, ", ", suffix + 1, NULL);
    }
    if (g_str_has_prefix(column, "mmu") && g_ascii_isdigit(column[3]))
        return g_strdup_printf("Least share outside GC in %s ms", column + 3);
    char *heading = g_strdelimit(g_strdup(column), "_", ' ');
    heading[0] = g_ascii_toupper(heading[0]);
    return heading;
}

const char *meaning_of(const char *column) {
    const struct word *word = word_for(column);
    return word ? word->meaning : NULL;
}
