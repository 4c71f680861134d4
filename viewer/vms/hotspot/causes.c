#include "viewer/vms/hotspot/causes.h"

#include "viewer/import/causes.h"

struct java_tiers java_define_tiers(struct output *output) {
    struct java_tiers tiers;
    tiers.interpreter = output_tier(output, "interpreter", TRACE_TIER_INTERPRETED);
    tiers.native = output_tier(output, "native", TRACE_TIER_NATIVE);
    tiers.compiled = output_tier(output, "C1 or C2", TRACE_TIER_COMPILED);
    tiers.c1_profiling = output_tier(output, "C1 with profiling", TRACE_TIER_COMPILED);
    tiers.c1 = output_tier(output, "C1", TRACE_TIER_COMPILED);
    tiers.c2 = output_tier(output, "C2", TRACE_TIER_COMPILED);
    return tiers;
}

uint32_t java_tier_of_level(struct java_tiers tiers, uint64_t level) {
    return level == 1 ? tiers.c1 : level == 2 || level == 3 ? tiers.c1_profiling : tiers.c2;
}

bool java_action_invalidates(const char *action) {
    return strcmp(action, "none") != 0 && strcmp(action, "maybe_recompile") != 0;
}

/* tests/bench/programs/Advice.java has a program and its cure for each cause that has advice. A
 * cause gives a saving only where that benchmark bears it out. */

enum { UNTIL_COMPILED = TRACE_REACH_METHOD | TRACE_REACH_UNCOMPILED | TRACE_REACH_AT_MOST };

static const struct known_cause traps[] = {
    {.name = "unstable_if*|unreached*|unstable_fused_if*",
     .explanation = "C2 left out a branch that had never been taken, and then it was.",
     .advice = "Move rare cases into a method of their own, or run them during warm-up.",
     .reach = UNTIL_COMPILED},
    {.name = "null_check*|range_check*|div0_check*|array_check*",
     .explanation = "Compiled code threw an exception that C2 had taken to be impossible.",
     .advice = "Test for this case, and do not use the exception for control flow.",
     .reach = UNTIL_COMPILED},
    {.name = "class_check*|bimorphic*|speculate_class_check*",
     .explanation = "An object came of a class that C2 had not seen here.",
     .advice = "Give each class its own copy of this call, or use them all during warm-up.",
     .reach = UNTIL_COMPILED},
    {.name = "unloaded*|uninitialized*|initialized*",
     .explanation =
         "The code reached a class that was not loaded or initialised when it was compiled.",
     .advice =
         "Move the work out of static initialisers, and load the class before the hot code runs.",
     .reach = UNTIL_COMPILED},
    {0}};

static const struct known_cause megamorphic = {
    .name = "megamorphic call",
    .explanation =
        "With more than two classes of receiver, each call goes through a table and cannot "
        "be inlined.",
    .advice =
        "Let at most two classes reach this call: merge them into one with a field, or give each "
        "class its own loop.",
    .saving = 90};

/* The JVM makes an exception in its own code, where most of its samplers see nothing. So the cost
 * is worked out from their number. */
static const struct known_cause exceptions = {
    .name = "exceptions in a hot loop",
    .explanation = "Each new exception records the whole stack, and each throw unwinds it.",
    .advice =
        "Test for the case first, or return a value that says so, and throw only for what is rare.",
    .reach = TRACE_REACH_COUNTED,
    .kind = TRACE_CAUSE_CALL};

static const struct known_cause arrays = {
    .name = "arrays made again and again",
    .explanation = "The JVM clears every byte of each, and then has to collect it.",
    .advice = "Make the array once and use it again, or make it only as large as it needs to be.",
    .reach = TRACE_REACH_COUNTED | TRACE_REACH_AT_MOST,
    .kind = TRACE_CAUSE_ALLOCATION};

static const struct known_cause standing[] = {
    {.name = "regular expression compiled on each call",
     .explanation =
         "Pattern.compile parses its pattern every time, and String's matches, replaceAll "
         "and split call it.",
     .advice = "Compile it once into a static final Pattern, and use that.",
     .reach = TRACE_REACH_AT_MOST,
     .kind = TRACE_CAUSE_CALL,
     .callee = "Pattern.compile(L*",
     .callee_unit = "java.util.regex.Pattern"},
    {.name = "formatter made on each call",
     .explanation = "Each one parses its pattern and loads its locale's data.",
     .advice = "Make it once and use it again. Keep one for each thread unless it is a "
               "DateTimeFormatter.",
     .reach = TRACE_REACH_AT_MOST,
     .kind = TRACE_CAUSE_CALL,
     .callee = "SimpleDateFormat.<init>*|DecimalFormat.<init>*|NumberFormat.get*Instance*|"
               "MessageFormat.<init>*|DateTimeFormatter.ofPattern*",
     .callee_unit = "java.*"},
    {.name = "String.format in a hot loop",
     .explanation = "It parses its format on every call.",
     .advice = "Join the parts with + or a StringBuilder.",
     .reach = TRACE_REACH_AT_MOST,
     .kind = TRACE_CAUSE_CALL,
     .callee = "String.format(*|String.formatted(*",
     .callee_unit = "java.lang.String"},
    {.name = "service looked up on each call",
     .explanation = "It searches the class path or the providers, and builds its object anew.",
     .advice = "Look it up once, and keep it in a static field.",
     .reach = TRACE_REACH_AT_MOST,
     .kind = TRACE_CAUSE_CALL,
     .callee = "*Factory.newInstance(*|JAXBContext.newInstance(*|Cipher.getInstance(*|"
               "ObjectMapper.<init>*",
     .callee_unit = "javax.*|jakarta.*|com.fasterxml.*"},
    {.name = "waiting for work",
     .reach = TRACE_REACH_IDLE,
     .callee = "ThreadPoolExecutor.getTask(*|ForkJoinPool.awaitWork(*|*Queue.take(*|*Queue.poll(J*|"
               "*Deque.take*|*Deque.poll*(J*|ReferenceQueue.remove*|TimerThread.mainLoop(*|"
               "ServerSocket*.accept(*|Selector*.select(*|SelectorImpl.lockAndDoSelect(*",
     .callee_unit = "java.*|sun.*"},
    {.name = "waiting for another thread",
     .kind = TRACE_CAUSE_WAIT,
     .callee = "Thread.join(*|Object.wait*|*Future*.get(*|*Future.join(*|ForkJoinTask.*|*.await*|"
               "*Queue.put(*|AbstractExecutorService.invoke*|ExecutorService.close(*|Exchanger.*|"
               "Phaser.*|Semaphore.*|LockSupport.park()V|Process*.waitFor(*",
     .callee_unit = "java.*"},
    {.name = "collector",
     .advice = "Allocate less at these lines. Or make the heap some ten times what stays live, and "
               "most of it young, as with -Xms400m -Xmn300m; or, if pauses do not matter, use "
               "-XX:+UseParallelGC.",
     .reach = TRACE_REACH_AT_MOST,
     .kind = TRACE_CAUSE_GC},
    {.name = "compiling costs more than it saves",
     .explanation = "C2 works in threads of its own, so with cores to spare this saves more CPU "
                    "time than time on the clock.",
     .advice = "Run java with -XX:TieredStopAtLevel=1, which leaves C2 out.",
     .kind = TRACE_CAUSE_JIT},
    {0}};

void java_define_standing_causes(struct output *output) {
    output_causes(output, standing);
}

void explain_trap(struct output *output, const char *reason) {
    output_reason(output, traps, reason);
}

void blame_megamorphic_call(struct output *output, uint64_t time, uint32_t site, const char *detail,
                            uint64_t count) {
    output_miss(output, time, &megamorphic,
                (struct miss){.site = site, .detail = detail, .group = site, .is_sampled = true},
                count);
}

void blame_exceptions(struct output *output, uint64_t time, uint32_t site, uint64_t count,
                      uint64_t nanoseconds_each) {
    output_miss(output, time, &exceptions,
                (struct miss){.site = site, .group = site, .ns_per_hit = nanoseconds_each}, count);
}

void blame_arrays(struct output *output, uint64_t time, uint32_t site, const char *detail,
                  uint64_t samples, uint64_t nanoseconds_each) {
    output_miss(output, time, &arrays,
                (struct miss){.site = site,
                              .detail = detail,
                              .group = site,
                              .ns_per_hit = nanoseconds_each,
                              .is_sampled = true},
                samples);
}
