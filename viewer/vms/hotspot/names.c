#include "viewer/vms/hotspot/names.h"

static bool take_escape(const char *at, const char *end, gunichar *unit) {
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return false;
    *unit = 0;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(at[i]))
            return false;
        *unit = *unit << 4 | (gunichar)g_ascii_xdigit_value(at[i]);
    }
    return true;
}

/* The compilation log writes all but ASCII as UTF-16 escapes, such as \u00f6. */
static void append_decoded(GString *out, struct trace_text text) {
    const char *end = text.data + text.size;
    for (const char *at = text.data; at < end;) {
        gunichar unit = 0;
        gunichar low = 0;
        if (!take_escape(at, end, &unit)) {
            g_string_append_c(out, *at++);
            continue;
        }
        at += 6;
        if (unit >> 10 == 0x36 && take_escape(at, end, &low) && low >> 10 == 0x37) {
            unit = 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
            at += 6;
        }
        g_string_append_unichar(out, unit != 0 && g_unichar_validate(unit) ? unit : 0xfffd);
    }
}

/* A hidden class has its address or its hash after its name, as in "/0x00007f1be8000a08". No part
 * of an ordinary name starts with a digit. */
static size_t size_without_address(struct trace_text name) {
    for (size_t i = 0; i + 1 < name.size; i++)
        if ((name.data[i] == '/' || name.data[i] == '+' || name.data[i] == '.') &&
            g_ascii_isdigit(name.data[i + 1]))
            return i;
    return name.size;
}

/* The JDK numbers some classes in the order in which it happens to generate them. */
static size_t size_without_serial(struct trace_text name) {
    static const char *const stems[] = {"$$Lambda$", "$Proxy", "GeneratedMethodAccessor",
                                        "GeneratedConstructorAccessor",
                                        "GeneratedSerializationConstructorAccessor"};
    size_t size = name.size;
    while (size > 0 && g_ascii_isdigit(name.data[size - 1]))
        size--;
    for (size_t i = 0; size < name.size && i < G_N_ELEMENTS(stems); i++) {
        size_t stem = strlen(stems[i]);
        if (size >= stem && memcmp(name.data + size - stem, stems[i], stem) == 0)
            return size - (stems[i][stem - 1] == '$');
    }
    return name.size;
}

static struct trace_text stable_part(struct trace_text name) {
    name.size = size_without_address(name);
    name.size = size_without_serial(name);
    return name;
}

char *java_class_name(struct trace_text spelt) {
    GString *name = g_string_sized_new(spelt.size);
    append_decoded(name, stable_part(spelt));
    if (name->str[0] != '[')
        g_strdelimit(name->str, "/", '.');
    return g_string_free(name, false);
}

/* Generated classes that now share a name stay apart by their id, which is the first number that
 * was taken off the name. */
static struct trace_optional generated_id(struct trace_text holder) {
    size_t stable = stable_part(holder).size;
    g_autofree char *rest = g_strndup(holder.data + stable, holder.size - stable);
    const char *number = rest + strcspn(rest, "0123456789");
    return *number ? trace_known(g_ascii_strtoull(number, NULL, number[1] == 'x' ? 16 : 10))
                   : (struct trace_optional){0};
}

/* Appends the type at the start of a descriptor, and returns what follows it. */
static const char *append_type(GString *label, const char *at) {
    static const char *const primitives[] = {"Iint",  "Zboolean", "Jlong",  "Bbyte",
                                             "Cchar", "Sshort",   "Ffloat", "Ddouble"};
    size_t dimensions = strspn(at, "[");
    at += dimensions;
    size_t size = *at == 'L' ? strcspn(at, ";") : 0;
    const char *slash = memrchr(at, '/', size);
    const char *simple = slash ? slash + 1 : at + 1;
    if (size > 0)
        g_string_append_len(label, simple, at + size - simple);
    for (size_t i = 0; i < G_N_ELEMENTS(primitives); i++)
        if (*at == primitives[i][0])
            g_string_append(label, primitives[i] + 1);
    while (dimensions-- > 0)
        g_string_append(label, "[]");
    return at + size + (at[size] != '\0');
}

static char *label_of(const GString *name, size_t descriptor) {
    GString *label = g_string_append_c(g_string_new_len(name->str, (gssize)descriptor), '(');
    const char *at = name->str + descriptor + (name->str[descriptor] == '(');
    for (const char *separator = ""; *at && *at != ')'; separator = ", ")
        at = append_type(g_string_append(label, separator), at);
    return g_string_free(g_string_append_c(label, ')'), false);
}

/* The descriptor is part of the name, because overloads and bridges differ in nothing else. */
struct trace_entry *java_define_method(struct output *output, struct trace_text holder,
                                       struct trace_text name, struct trace_text descriptor) {
    g_autofree char *unit = java_class_name(holder);
    const char *dot = strrchr(unit, '.');
    g_autoptr(GString) full = g_string_append_c(g_string_new(dot ? dot + 1 : unit), '.');
    append_decoded(full, name);
    size_t descriptor_at = full->len;
    append_decoded(full, descriptor);
    struct trace_event event = {.kind = TRACE_METHOD,
                                .method = {.unit = trace_text_of(unit),
                                           .id = generated_id(holder),
                                           .name = trace_text_of(full->str)}};
    struct trace_entry *known = trace_catalog_find(&output->catalog, &event);
    if (known)
        return known;
    g_autofree char *label = label_of(full, descriptor_at);
    event.method.label = trace_text_of(label);
    return output_define_in(output, &output->catalog, &event);
}

char *java_type_name(const char *spelt) {
    g_autofree char *name = java_class_name(trace_text_of(spelt));
    if (*name != '[')
        return g_steal_pointer(&name);
    GString *label = g_string_new(NULL);
    append_type(label, name);
    return g_string_free(label, false);
}

/* A function with no label is C's, and its unit is its library. */
struct trace_entry *java_define_c_function(struct output *output, const char *library,
                                           const char *name) {
    struct trace_method method = {.unit = trace_text_of(library), .name = trace_text_of(name)};
    return output_define_in(output, &output->catalog,
                            &(struct trace_event){.kind = TRACE_METHOD, .method = method});
}

static bool is_in_jdk(const char *class_name) {
    static const char *const packages[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    for (size_t i = 0; i < G_N_ELEMENTS(packages); i++)
        if (g_str_has_prefix(class_name, packages[i]))
            return true;
    return false;
}

/* A class does not say where it came from, so the best-known publishers are listed. */
bool java_is_library(const char *class_name) {
    static const char *const packages[] = {"jakarta.",
                                           "kotlin.",
                                           "kotlinx.",
                                           "scala.",
                                           "groovy.",
                                           "clojure.",
                                           "org.apache.",
                                           "org.codehaus.",
                                           "org.eclipse.",
                                           "org.gradle.",
                                           "org.hibernate.",
                                           "org.jboss.",
                                           "org.junit.",
                                           "org.slf4j.",
                                           "org.springframework.",
                                           "org.postgresql.",
                                           "org.h2.",
                                           "com.mysql.",
                                           "com.zaxxer.",
                                           "com.fasterxml.",
                                           "com.google.common.",
                                           "com.google.gson.",
                                           "com.google.inject.",
                                           "com.google.protobuf.",
                                           "io.netty.",
                                           "io.grpc.",
                                           "io.vertx.",
                                           "ch.qos.",
                                           "reactor.",
                                           "okhttp3."};
    for (size_t i = 0; i < G_N_ELEMENTS(packages); i++)
        if (g_str_has_prefix(class_name, packages[i]))
            return true;
    return is_in_jdk(class_name);
}

/* Neither log names a source file. By Java's convention it is that of the outermost class, under a
 * folder for each part of its package. Build tools keep those folders in well-known places. */
static char *source_of(const char *class_name) {
    static const char *const roots[] = {"src/main/java/", "src/test/java/", "src/"};
    g_autofree char *stem = g_strdelimit(g_strndup(class_name, strcspn(class_name, "$")), ".", '/');
    for (size_t i = 0; i < G_N_ELEMENTS(roots) && !is_in_jdk(class_name); i++) {
        g_autofree char *path = g_strconcat(roots[i], stem, ".java", NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return g_strconcat(stem, ".java", NULL);
}

void java_describe_sources(struct output *output) {
    g_autoptr(GHashTable) described = g_hash_table_new(g_str_hash, g_str_equal);
    for (const struct trace_entry *entry = output->catalog.first; entry; entry = entry->next) {
        struct trace_text unit = entry->event.method.unit;
        if (entry->event.kind != TRACE_METHOD || !g_hash_table_add(described, (gpointer)unit.data))
            continue;
        bool is_c = entry->event.method.label.size == 0;
        g_autofree char *path = is_c ? NULL : source_of(unit.data);
        bool is_library = is_c || (java_is_library(unit.data) && !g_str_has_prefix(path, "src/"));
        if (unit.size > 0)
            output_source(output, (struct trace_source){.unit = unit,
                                                        .flags = is_library ? TRACE_LIBRARY : 0,
                                                        .path = trace_text_of(path)});
    }
}
