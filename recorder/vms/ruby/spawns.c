#include "recorder/vms/ruby/spawns.h"

#include "jitstat.h"
#include "recorder/vms/common/children.h"
#include "recorder/vms/ruby/overrides.h"

static const struct inheritance inheritance = {"ruby", "RUBYOPT", "jitstat", "RUBYOPT, LD_PRELOAD"};

static bool is_following;

/* The parts of [env,] command, arguments... [, options]. The hashes may be nil. */
struct call {
    VALUE changes;
    VALUE command;
    VALUE options;
};

static bool is_hash(VALUE value) {
    return RB_TYPE_P(value, RUBY_T_HASH);
}

/* IO.popen takes the same things in an array, and any command may be [path, name]. */
static void parse(struct call *call, long count, const VALUE *arguments, int arrays_allowed) {
    if (count > 0 && is_hash(arguments[0])) {
        call->changes = *arguments++;
        count--;
    }
    if (count > 1 && is_hash(arguments[count - 1]))
        call->options = arguments[count - 1];
    if (count > 0 && RB_TYPE_P(arguments[0], RUBY_T_ARRAY) && arrays_allowed > 0)
        parse(call, RARRAY_LEN(arguments[0]), RARRAY_CONST_PTR(arguments[0]), arrays_allowed - 1);
    else if (count > 0)
        call->command = arguments[0];
}

/* For free(). NULL for anything but a string. */
static char *copy_of(VALUE text) {
    return RB_TYPE_P(text, RUBY_T_STRING) ? strndup(RSTRING_PTR(text), (size_t)RSTRING_LEN(text))
                                          : NULL;
}

/* For free(). NULL if the child will not have that variable. */
static char *variable_of(const struct call *call, const char *name) {
    VALUE changed = RB_NIL_P(call->changes)
                        ? Qundef
                        : rb_hash_lookup2(call->changes, rb_str_new_cstr(name), Qundef);
    bool is_cleared =
        !RB_NIL_P(call->options) &&
        RB_TEST(rb_hash_lookup(call->options, RB_ID2SYM(rb_intern("unsetenv_others"))));
    if (changed != Qundef)
        return copy_of(changed);
    return !is_cleared && getenv(name) ? strdup(getenv(name)) : NULL;
}

void spawns_check(int count, const VALUE *arguments) {
    struct call call = {Qnil, Qnil, Qnil};
    parse(&call, count, arguments, 2);
    char *command = is_following && jitstat_enabled() ? copy_of(call.command) : NULL;
    if (!command)
        return;
    char *trace = variable_of(&call, "JITSTAT_TRACE");
    char *loader = variable_of(&call, inheritance.variable);
    char *rest = command; /* one string may be a whole command line */
    const char *program = strsep(&rest, " ");
    children_check(&inheritance, &(struct child){{program, rest}, trace, loader});
    free(command);
    free(trace);
    free(loader);
}

static VALUE before_child(int count, VALUE *arguments, VALUE self) {
    (void)self;
    spawns_check(count, arguments);
    return overrides_call_original(count, arguments);
}

void spawns_follow(void) {
    is_following = children_inherit(&inheritance);
    if (!is_following)
        return;
    overrides_wrap_global("system", before_child);
    overrides_wrap_global("spawn", before_child);
    rb_define_method(overrides_of(rb_mProcess), "spawn", before_child, -1);
    rb_define_method(overrides_of(rb_cIO), "popen", before_child, -1);
}
