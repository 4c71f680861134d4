/* From Ruby 3.3 on, more and more of its own methods are written in Ruby. Those have a bare name,
 * in a unit such as <internal:thread_sync>. */
#include "recorder/vms/ruby/callees.h"

#include "recorder/vms/common/causes.h"

#define CALL(name, methods, unit, explanation, advice, ...)                                        \
    CAUSE(name, explanation, advice, .info.kind = JITSTAT_CAUSE_CALL, .info.callee = (methods),    \
          .info.callee_unit = (unit), __VA_ARGS__)
#define WAIT(name, methods, unit, ...)                                                             \
    CAUSE(name, NULL, NULL, .info.kind = JITSTAT_CAUSE_WAIT, .info.callee = (methods),             \
          .info.callee_unit = (unit), __VA_ARGS__)

#define AT_MOST .info.reach = (JITSTAT_REACH_CALLEES | JITSTAT_REACH_AT_MOST)
#define SAVES(percent) .info.reach = JITSTAT_REACH_CALLEES, .info.saving = (percent)
#define IDLE .info.reach = (JITSTAT_REACH_CALLEES | JITSTAT_REACH_IDLE)

static const struct cause_row rows[] = {
    CALL("OpenStruct", "initialize|method_missing|[]=", "*/ostruct.rb",
         "Each OpenStruct defines two methods of its own for every field.",
         "Use a Struct, a Data or a Hash.", SAVES(95)),
    CALL("template compiled", "initialize", "*/erb.rb|*/erubi.rb",
         "It compiles the template's text each time.", "Make the template once, and keep it.",
         AT_MOST),
    CALL("regular expression compiled", "Regexp#initialize|Regexp.union", NULL,
         "It compiles the pattern each time.", "Make the Regexp once, in a constant.", AT_MOST),
    CALL("deep copy", "Marshal.dump", NULL, "It visits every object that the value refers to.",
         "If this is to copy a value, copy only the parts that change, with `dup` or `merge`.",
         AT_MOST),
    CALL("date format guessed", "Date.parse|DateTime.parse|Date._parse", NULL,
         "It tries many formats in turn.",
         "Where the format is known, use `iso8601` or `strptime`.", AT_MOST),
    CALL("exception raised", "Kernel#raise|Kernel.raise", NULL,
         "Each exception copies the stack, and then unwinds it.",
         "Where this is expected, test first or return a value.", AT_MOST),

    WAIT("waits for a job", "pop", "<internal:thread_sync>", IDLE),
    WAIT("waits for a client", "IO.select|*Server#accept|Socket#accept", NULL, IDLE),
    WAIT("waits for a thread",
         "Thread#join|Thread#value|Thread::ConditionVariable#wait|Monitor#wait_for_cond", NULL, ),
    WAIT("waits for a child", "Process.wait*|Process::Status.wait", NULL, ),
    WAIT("waits for a Ractor", "receive|take|select|yield", "<internal:ractor>", ),
    WAIT("waits for a condition", "wait|push", "<internal:thread_sync>", ),
};

/* The viewer's own rules take their words from the causes of these names. */
static const struct cause_row wordings[] = {
    CAUSE("queue for the VM lock", "Only one thread at a time can run Ruby, under the GVL.",
          "Run this work in processes, as with `fork` or a server's workers, in place of threads.",
          .info.kind = JITSTAT_CAUSE_WAIT),
    CAUSE("collector",
          "Ruby starts with a small heap, and collects before each time that it grows.",
          "Allocate less at these lines. Or, if the objects stay alive, start with room for them: "
          "set RUBY_GC_HEAP_0_INIT_SLOTS, and the same for heaps 1 to 4, to the slots that "
          "`GC.stat_heap` gives at the end.",
          .info.kind = JITSTAT_CAUSE_GC),
    CAUSE("code generated again and again", "ERB and `eval` make new code each time that they run.",
          "Turn the template or text into a method once, as with ERB's `def_method` or "
          "`def_class`.", ),
    CAUSE("compiling costs more than it saves", NULL,
          "Leave out --yjit and RUBY_YJIT_ENABLE for a run this short.", ),
};

void callees_define(void) {
    causes_define_callees(rows, CAUSE_COUNT_OF(rows));
    for (size_t i = 0; i < CAUSE_COUNT_OF(wordings); i++)
        jitstat_define_cause_as(&wordings[i].info);
}
