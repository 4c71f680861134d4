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

/* The descriptor is part of the name, because overloads and bridges differ in nothing else. */
struct trace_entry *java_define_method(struct output *output, struct trace_text holder,
                                       struct trace_text name, struct trace_text descriptor) {
    g_autofree char *unit = java_class_name(holder);
    const char *dot = strrchr(unit, '.');
    g_autoptr(GString) full = g_string_append_c(g_string_new(dot ? dot + 1 : unit), '.');
    append_decoded(full, name);
    append_decoded(full, descriptor);
    struct trace_method method = {
        .unit = trace_text_of(unit), .id = generated_id(holder), .name = trace_text_of(full->str)};
    return output_define_in(output, &output->catalog,
                            &(struct trace_event){.kind = TRACE_METHOD, .method = method});
}
