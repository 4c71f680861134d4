#include "recorder/vms/ruby/children.h"

#include <fnmatch.h>

#include "jitstat.h"
#include "recorder/vms/ruby/overrides.h"

static const char ruby_commands[] = "?(*/)@(ruby*([0-9.])|bundle|gem|rails|rake|rspec)?( *)";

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

static bool contains(const char *text, size_t size, const char *part) {
    return text && size > 0 && memmem(text, size, part, strlen(part));
}

/* A child whose JITSTAT_TRACE is set to nothing is left out on purpose. */
enum outcome { LOST, PASSED_ON, EMPTIED };

static enum outcome outcome_of(const struct call *call, const char *variable, const char *part) {
    VALUE changed = RB_NIL_P(call->changes)
                        ? Qundef
                        : rb_hash_lookup2(call->changes, rb_str_new_cstr(variable), Qundef);
    bool is_cleared =
        !RB_NIL_P(call->options) &&
        RB_TEST(rb_hash_lookup(call->options, RB_ID2SYM(rb_intern("unsetenv_others"))));
    const char *text = changed == Qundef && !is_cleared ? getenv(variable) : NULL;
    size_t size = text ? strlen(text) : 0;
    if (changed != Qundef && RB_TYPE_P(changed, RUBY_T_STRING)) {
        text = RSTRING_PTR(changed);
        size = (size_t)RSTRING_LEN(changed);
    }
    return contains(text, size, part) ? PASSED_ON : text && size == 0 ? EMPTIED : LOST;
}

void children_check(int count, const VALUE *arguments) {
    struct call call = {Qnil, Qnil, Qnil};
    parse(&call, count, arguments, 2);
    if (!is_following || !jitstat_enabled() || !RB_TYPE_P(call.command, RUBY_T_STRING))
        return;
    enum outcome trace = outcome_of(&call, "JITSTAT_TRACE", "");
    if (trace == EMPTIED ||
        (trace == PASSED_ON && outcome_of(&call, "RUBYOPT", "jitstat") == PASSED_ON))
        return;
    char *command = strndup(RSTRING_PTR(call.command), (size_t)RSTRING_LEN(call.command));
    if (command && fnmatch(ruby_commands, command, FNM_EXTMATCH) == 0)
        fprintf(stderr,
                "jitstat: the child \"%s\" has an environment of its own, so it is not recorded; "
                "pass on RUBYOPT, LD_PRELOAD and every JITSTAT_ variable\n",
                command);
    free(command);
}

static VALUE before_child(int count, VALUE *arguments, VALUE self) {
    (void)self;
    children_check(count, arguments);
    return overrides_call_original(count, arguments);
}

void children_follow(void) {
    is_following = outcome_of(&(struct call){Qnil, Qnil, Qnil}, "RUBYOPT", "jitstat") == PASSED_ON;
    if (!is_following)
        return;
    overrides_wrap_global("system", before_child);
    overrides_wrap_global("spawn", before_child);
    rb_define_method(overrides_of(rb_mProcess), "spawn", before_child, -1);
    rb_define_method(overrides_of(rb_cIO), "popen", before_child, -1);
}
