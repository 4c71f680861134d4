#include "viewer/vms/v8/natives.h"

#include "viewer/base/text.h"
#include "viewer/import/pattern.h"

enum { MOST_REGEXP_CHARACTERS = 100 };

static const struct {
    const char *builtins;
    const char *name;
} renamed[] = {
    {"Throw*|ReThrow*|UnwindAndFindExceptionHandler", "throw"},
    {"JsonParse", "JSON.parse"},
    {"JsonStringify", "JSON.stringify"},
    {"GlobalEval|ResolvePossiblyDirectEval", "eval"},
    {"ErrorCaptureStackTrace", "Error.captureStackTrace"},
    {"RegExpInitializeAndCompile", "new RegExp"},
    {"AtomicsWait", "Atomics.wait"},
    {"ArrayIndexOf*", "Array.prototype.indexOf"},
    {"ArrayIncludes*", "Array.prototype.includes"},
    {"StringLocaleCompare|StringFastLocaleCompare", "String.prototype.localeCompare"},
};

bool is_intl_class(const char *name) {
    return fits_any("Collator|DateTimeFormat|DisplayNames|DurationFormat|ListFormat|Locale|"
                    "NumberFormat|PluralRules|RelativeTimeFormat|Segmenter",
                    name);
}

/* Builtins that start so do work that the program asked for, and keep V8's name. */
static const char telling_starts[] =
    "Array*|TypedArray*|String*|RegExp*|Object*|Number*|BigInt*|Math*|"
    "Date*|Reflect*|Global*|Atomics*|Intl*|Collator*|FindOrderedHash*";

char *name_of_builtin(const char *builtin) {
    struct trace_text holder;
    struct trace_text member;
    for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++)
        if (fits_any(renamed[i].builtins, builtin))
            return g_strdup(renamed[i].name);
    if (fits_any("*Continuation*|FunctionPrototype*|*GeneratorPrototype*|Get*|Has*|*Set*Prototype|"
                 "Array*Constructor*|Is*|Create*|New*|Load*|Find*Constructor*",
                 builtin))
        return NULL;
    bool constructs = match(trace_text_of(builtin), "%sConstructor", &holder);
    if (!constructs && !(match(trace_text_of(builtin), "%sPrototype%s", &holder, &member) &&
                         holder.size > 0 && member.size > 0))
        return fits_any(telling_starts, builtin) ? g_strdup(builtin) : NULL;
    g_autofree char *class = g_strndup(holder.data, holder.size);
    const char *space = is_intl_class(class) ? "Intl." : "";
    return constructs ? g_strconcat("new ", space, class, NULL)
                      : g_strdup_printf("%s%s.prototype.%c%s", space, class,
                                        g_ascii_tolower(member.data[0]), member.data + 1);
}

char *name_of_regexp(const char *logged) {
    g_autofree char *source = g_utf8_make_valid(logged, -1);
    bool is_long = g_utf8_strlen(source, -1) > MOST_REGEXP_CHARACTERS;
    if (is_long)
        *g_utf8_offset_to_pointer(source, MOST_REGEXP_CHARACTERS) = '\0';
    return g_strconcat("/", source, is_long ? ".../" : "/", NULL);
}

char *name_of_symbol(struct symbol symbol) {
    if (!symbol.name)
        return NULL;
    g_autofree char *name = symbol_readable(symbol.name);
    struct trace_text builtin;
    if (match(trace_text_of(name), "v8::internal::Builtin_%s", &builtin) ||
        match(trace_text_of(name), "v8::internal::Runtime_%s", &builtin))
        return name_of_builtin(builtin.data);
    bool is_addon = g_str_has_suffix(symbol.module, ".node");
    return is_addon || g_str_has_prefix(name, "node::") ? g_steal_pointer(&name) : NULL;
}

enum activity activity_of_symbol(struct symbol symbol) {
    static const char *const functions[] = {
        [DOING_EXTERNAL] = "_ZN*4node*",
        [DOING_COMPILING] =
            ("*8internal8Compiler*|*Runtime_Compile*|*14ScriptCompiler*|*8internal6Parser*|"
             "*BaselineBatchCompiler*|*MaglevConcurrentDispatcher*"),
        [DOING_COLLECTING] = "*18IncrementalMarking*|*8internal7Sweeper*|*4Heap14CollectGarbage*",
        [DOING_LOGGING] = "*12V8FileLogger*|*8internal7LogFile*|*2IC7TraceIC*"};
    enum activity activity = symbol.name ? DOING_LOGGING : DOING_OTHER;
    while (activity > DOING_OTHER && !fits_any(functions[activity], symbol.name))
        activity--;
    return activity;
}
