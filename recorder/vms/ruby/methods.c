#include "recorder/vms/ruby/methods.h"

#include <stdatomic.h>

#include "recorder/vms/common/map.h"
#include "recorder/vms/ruby/internals.h"

enum { KIND_BITS = 4, LONGEST_GAP = 512 };

static struct map first_names; /* by serial number */
static bool has_boxes;
static atomic_bool has_ractors;

/* Names and paths are frozen strings of their own, which end in a zero. */
static const char *text_of(VALUE string) {
    if (!RB_TYPE_P(string, RUBY_T_STRING) || RSTRING_PTR(string)[RSTRING_LEN(string)] != '\0')
        return NULL;
    return RSTRING_PTR(string);
}

/* Code given to eval may start on a line below 1. */
static uint32_t known_line(long line) {
    return line > 0 ? (uint32_t)line : 0;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* An installed gem is in a folder such as gems/rack-3.1.8, unlike one that is being written. */
static bool is_in_gem(const char *path) {
    for (const char *at = strstr(path, "/gems/"); at; at = strstr(at + 1, "/gems/"))
        for (const char *letter = at + strlen("/gems/"); *letter && *letter != '/'; letter++)
            if (letter[0] == '-' && letter[1] >= '0' && letter[1] <= '9')
                return true;
    return strstr(path, "/bundler/gems/");
}

static bool is_library(const char *path) {
    const char *standard = strstr(path, "/lib/ruby/");
    const char *rest = standard ? standard + strlen("/lib/ruby/") : "";
    return starts_with(path, "<internal:") || (*rest >= '0' && *rest <= '9') ||
           starts_with(rest, "site_ruby/") || starts_with(rest, "vendor_ruby/") ||
           is_in_gem(path) || strstr(path, "/jitstat/ruby/jitstat.rb");
}

/* The id is the column, which tells apart the blocks of one line and survives compaction. */
jitstat_method_info methods_describe(const struct iseq *iseq) {
    int column = 0;
    rb_iseq_code_location(iseq, NULL, &column, NULL, NULL);
    const char *unit = text_of(rb_iseq_path(iseq));
    const char *name = text_of(rb_iseq_label(iseq));
    return (jitstat_method_info){.unit = unit ? unit : "(unknown)",
                                 .id = column > 0 ? (uint64_t)column : 0,
                                 .name = name ? name : "(unknown)",
                                 .line = known_line(RB_FIX2LONG(rb_iseq_first_lineno(iseq))),
                                 .is_library = unit && is_library(unit)};
}

uint32_t methods_line_at(const struct iseq *iseq, const VALUE *word) {
    return iseq_holds(iseq, word)
               ? known_line((int)rb_iseq_line_no(iseq, (size_t)(word - iseq->body->code)))
               : 0;
}

uint32_t methods_line_before(const struct iseq *iseq, const VALUE *pc) {
    return methods_line_at(iseq, pc == iseq->body->code ? pc : pc - 1);
}

uint32_t methods_only_line(const struct iseq *iseq) {
    int first = 0, last = 0;
    rb_iseq_code_location(iseq, &first, NULL, &last, NULL);
    return first == last ? known_line(first) : 0;
}

void methods_prepare_c_names(void) {
    const char *boxes = getenv("RUBY_BOX");
    has_boxes = boxes && strcmp(boxes, "1") == 0;
    for (ID serial = 1 << KIND_BITS, last_found = 0; serial < last_found + LONGEST_GAP; serial++) {
        const char *name = rb_id2name(serial << KIND_BITS);
        char *copy = name ? strdup(name) : NULL;
        if (copy && map_put_pointer(&first_names, serial, copy))
            last_found = serial;
        else
            free(copy);
    }
}

void methods_note_ractor(void) {
    has_ractors = true;
}

/* Ruby's table of names takes a lock once there are Ractors, and the start of it moves as it grows.
 * So the names that were there at first, which include all of Ruby's own, are read from a copy. */
static const char *name_of(ID id) {
    const char *name = map_get(&first_names, id > LAST_OPERATOR_ID ? id >> KIND_BITS : id).pointer;
    return name || has_ractors ? name : rb_id2name(id);
}

static void append(char *name, const char *text) {
    size_t used = strlen(name);
    size_t size = strnlen(text, C_NAME_BYTES - 1 - used);
    memcpy(name + used, text, size);
    name[used + size] = '\0';
}

/* With boxes, asking for the name of a class is not safe here. */
const char *methods_name_of_module(VALUE module) {
    bool is_module = RB_TYPE_P(module, RUBY_T_CLASS) || RB_TYPE_P(module, RUBY_T_MODULE);
    return is_module && !has_boxes ? text_of(rb_mod_name(module)) : NULL;
}

void methods_name_c_method(const struct method_entry *entry, char name[C_NAME_BYTES]) {
    VALUE owner = entry->owner;
    bool is_singleton = RB_TYPE_P(owner, RUBY_T_CLASS) && RB_FL_TEST_RAW(owner, RUBY_FL_SINGLETON);
    const char *prefix =
        methods_name_of_module(is_singleton ? rb_class_attached_object(owner) : owner);
    name[0] = '\0';
    if (prefix) {
        append(name, prefix);
        append(name, is_singleton ? "." : "#");
    }
    const char *own = name_of(entry->name);
    append(name, own ? own : "(unknown)");
}
