#include "viewer/vms/hotspot/methods.h"

#include "viewer/base/hash.h"
#include "viewer/import/pattern.h"
#include "viewer/import/xml.h"
#include "viewer/vms/hotspot/names.h"

/* In order of their codes. */
static const char bytecodes[] =
    "nop aconst_null iconst_m1 iconst_0 iconst_1 iconst_2 iconst_3 iconst_4 iconst_5 lconst_0 "
    "lconst_1 fconst_0 fconst_1 fconst_2 dconst_0 dconst_1 bipush sipush ldc ldc_w ldc2_w iload "
    "lload fload dload aload iload_0 iload_1 iload_2 iload_3 lload_0 lload_1 lload_2 lload_3 "
    "fload_0 fload_1 fload_2 fload_3 dload_0 dload_1 dload_2 dload_3 aload_0 aload_1 aload_2 "
    "aload_3 iaload laload faload daload aaload baload caload saload istore lstore fstore dstore "
    "astore istore_0 istore_1 istore_2 istore_3 lstore_0 lstore_1 lstore_2 lstore_3 fstore_0 "
    "fstore_1 fstore_2 fstore_3 dstore_0 dstore_1 dstore_2 dstore_3 astore_0 astore_1 astore_2 "
    "astore_3 iastore lastore fastore dastore aastore bastore castore sastore pop pop2 dup dup_x1 "
    "dup_x2 dup2 dup2_x1 dup2_x2 swap iadd ladd fadd dadd isub lsub fsub dsub imul lmul fmul dmul "
    "idiv ldiv fdiv ddiv irem lrem frem drem ineg lneg fneg dneg ishl lshl ishr lshr iushr lushr "
    "iand land ior lor ixor lxor iinc i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s "
    "lcmp fcmpl fcmpg dcmpl dcmpg ifeq ifne iflt ifge ifgt ifle if_icmpeq if_icmpne if_icmplt "
    "if_icmpge if_icmpgt if_icmple if_acmpeq if_acmpne goto jsr ret tableswitch lookupswitch "
    "ireturn lreturn freturn dreturn areturn return getstatic putstatic getfield putfield "
    "invokevirtual invokespecial invokestatic invokeinterface invokedynamic new newarray "
    "anewarray arraylength athrow checkcast instanceof monitorenter monitorexit wide "
    "multianewarray ifnull ifnonnull goto_w jsr_w";

struct java_names {
    struct output *output;
    char **bytecodes;
    size_t bytecode_count;
    GHashTable *classes; /* id to name */
    GHashTable *methods; /* id to struct java_method */
    GString *descriptor;
};

struct java_names *java_names_new(struct output *output) {
    struct java_names *names = g_new(struct java_names, 1);
    *names = (struct java_names){.output = output,
                                 .bytecodes = g_strsplit(bytecodes, " ", 0),
                                 .classes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                 .methods = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                 .descriptor = g_string_new(NULL)};
    names->bytecode_count = g_strv_length(names->bytecodes);
    return names;
}

void java_names_free(struct java_names *names) {
    g_strfreev(names->bytecodes);
    g_hash_table_unref(names->classes);
    g_hash_table_unref(names->methods);
    g_string_free(names->descriptor, true);
    g_free(names);
}

void java_forget_ids(struct java_names *names) {
    g_hash_table_remove_all(names->classes);
    g_hash_table_remove_all(names->methods);
}

struct trace_text java_bytecode(const struct java_names *names, uint64_t code) {
    return trace_text_of(code < names->bytecode_count ? names->bytecodes[code] : "");
}

static const struct trace_event *define_method(struct java_names *names, struct trace_text holder,
                                               struct trace_text name,
                                               struct trace_text descriptor) {
    return &java_define_method(names->output, holder, name, descriptor)->event;
}

const struct trace_event *java_method_named(struct java_names *names, const char *full_name) {
    struct trace_text holder;
    struct trace_text name;
    struct trace_text descriptor;
    if (!match(trace_text_of(full_name), "%s %s (%s", &holder, &name, &descriptor))
        return NULL;
    return define_method(names, holder, name,
                         (struct trace_text){descriptor.data - 1, descriptor.size + 1});
}

static void *look_up(GHashTable *table, const char **attributes, const char *name) {
    struct trace_optional id = xml_number(attributes, name);
    return id.known ? g_hash_table_lookup(table, number_key(id.value)) : NULL;
}

void java_identify_class(struct java_names *names, const char **attributes) {
    struct trace_optional id = xml_number(attributes, "id");
    if (id.known)
        g_hash_table_insert(names->classes, number_key(id.value),
                            g_strdup(xml_text(attributes, "name", "?")));
}

static void append_descriptor(GString *descriptor, const char *type) {
    static const char *const primitives[] = {"Vvoid", "Iint",   "Zboolean", "Jlong",  "Bbyte",
                                             "Cchar", "Sshort", "Ffloat",   "Ddouble"};
    if (descriptor->len > TRACE_MAX_NAME)
        return;
    if (!type) {
        g_string_append_c(descriptor, '?');
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(primitives); i++) {
        if (strcmp(primitives[i] + 1, type) == 0) {
            g_string_append_c(descriptor, primitives[i][0]);
            return;
        }
    }
    size_t start = descriptor->len;
    if (type[0] == '[')
        g_string_append(descriptor, type);
    else
        g_string_append_c(g_string_append(g_string_append_c(descriptor, 'L'), type), ';');
    g_strdelimit(descriptor->str + start, ".", '/');
}

static struct trace_text descriptor_of(struct java_names *names, const char **attributes) {
    struct trace_text arguments = trace_text_of(xml_text(attributes, "arguments", ""));
    uint64_t id = 0;
    g_string_assign(names->descriptor, "(");
    while (match(arguments, "%u%s", &id, &arguments)) {
        append_descriptor(names->descriptor, g_hash_table_lookup(names->classes, number_key(id)));
        take_indent(&arguments);
    }
    g_string_append_c(names->descriptor, ')');
    append_descriptor(names->descriptor, look_up(names->classes, attributes, "return"));
    return trace_text_of(names->descriptor->str);
}

void java_identify_method(struct java_names *names, const char **attributes) {
    struct trace_optional id = xml_number(attributes, "id");
    const char *holder = look_up(names->classes, attributes, "holder");
    if (!id.known)
        return;
    const struct trace_event *event = define_method(
        names, trace_text_of(holder ? holder : "?"),
        trace_text_of(xml_text(attributes, "name", "?")), descriptor_of(names, attributes));
    struct java_method method = {event->ref, xml_number(attributes, "bytes")};
    g_hash_table_insert(names->methods, number_key(id.value), g_memdup2(&method, sizeof method));
}

struct java_method java_method_of(struct java_names *names, const char **attributes,
                                  const char *name) {
    const struct java_method *method = look_up(names->methods, attributes, name);
    return method ? *method : (struct java_method){0};
}

uint32_t java_type_of(struct java_names *names, const char **attributes, const char *name,
                      uint32_t other) {
    const char *spelt = look_up(names->classes, attributes, name);
    if (!spelt)
        return 0;
    g_autofree char *stable = java_class_name(trace_text_of(spelt));
    uint32_t type = output_type(names->output, (struct trace_type){.name = trace_text_of(stable)});
    if (type != other)
        return type;
    g_autofree char *second = g_strconcat(stable, " (another)", NULL);
    return output_type(names->output, (struct trace_type){.name = trace_text_of(second)});
}
