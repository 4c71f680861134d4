/* tests/bench/programs/advice.js has a program and its cure for each cause that has advice. A cause
 * gives a saving only where that benchmark bears it out. */
#include "viewer/vms/v8/causes.h"

#include "viewer/import/causes.h"

enum { UNTIL_COMPILED = TRACE_REACH_METHOD | TRACE_REACH_UNCOMPILED | TRACE_REACH_AT_MOST };

static const struct known_cause standing[] = {
    {.name = "new Intl object",
     .explanation = "Each one loads and prepares its locale's data.",
     .advice = "Make it once, outside the function, and use it again.",
     .saving = 95,
     .reach = TRACE_REACH_METHOD,
     .kind = TRACE_CAUSE_CALL,
     .callee = "new Intl.*"},
    /* ICU puts off over half of the work of making a NumberFormat until its first use. */
    {.name = "first use of an Intl object",
     .reach = TRACE_REACH_METHOD,
     .kind = TRACE_CAUSE_CALL,
     .callee = "NumberFormatInternal*|Intl.NumberFormat.prototype.format*"},
    {.name = "formatting by locale",
     .explanation = "With options or a changing locale, each call makes a new Intl object.",
     .advice = "Make one Intl.NumberFormat, Intl.DateTimeFormat or Intl.Collator outside the loop, "
               "and call its format or compare.",
     .reach = TRACE_REACH_AT_MOST,
     .kind = TRACE_CAUSE_CALL,
     .callee =
         "*.prototype.toLocaleString|Date.prototype.toLocale*|String.prototype.localeCompare"},
    {.name = "new RegExp",
     .explanation = "Each call looks the pattern up or parses it again.",
     .advice = "Make each regular expression once, and keep it in a constant or a Map.",
     .reach = TRACE_REACH_AT_MOST,
     .kind = TRACE_CAUSE_CALL,
     .callee = "new RegExp"},
    {.name = "code compiled at run time",
     .explanation = "Each call compiles its text, and the result starts cold.",
     .advice = "Compile it once into a function, and pass what varies as arguments.",
     .reach = TRACE_REACH_AT_MOST,
     .kind = TRACE_CAUSE_CALL,
     .callee = "new Function|new AsyncFunction|eval|node::contextify::ContextifyScript::New|"
               "node::contextify::ContextifyContext::MakeContext"},
    {.name = "structuredClone",
     .explanation = "It serialises the whole value and reads it back.",
     .advice = "Copy only the parts that change, as with {...object}, and share the rest.",
     .reach = TRACE_REACH_AT_MOST,
     .kind = TRACE_CAUSE_CALL,
     .callee = "structuredClone|node::worker::StructuredClone"},
    {.name = "exceptions in a hot loop",
     .explanation = "Each new Error records the stack, and each throw unwinds it in C++.",
     .advice =
         "Test for the case first, or return a value that says so, and throw only for what is "
         "rare.",
     .saving = 95,
     .kind = TRACE_CAUSE_CALL,
     .callee = "throw|new Error|Error.captureStackTrace"},
    {.name = "loading modules",
     .explanation = "Each module is found, read, compiled and run before the program goes on.",
     .advice = "Require it inside the function that needs it, or only the part that is used.",
     .reach = TRACE_REACH_AT_MOST,
     .kind = TRACE_CAUSE_CALL,
     .callee = "require",
     .callee_unit = "node:*"},
    {.name = "waiting for work", .reach = TRACE_REACH_IDLE, .callee = IDLE_LOOP},
    {.name = "waiting for another thread", .kind = TRACE_CAUSE_WAIT, .callee = "Atomics.wait"},
    {.name = "waits in a loop",
     .advice = "Use the asynchronous form of the call, start them together, and await Promise.all.",
     .kind = TRACE_CAUSE_WAIT},
    {.name = "collector",
     .advice = "Allocate less at these lines, or run node with --min-semi-space-size=64 "
               "--max-semi-space-size=64, so that more objects die young.",
     .reach = TRACE_REACH_AT_MOST,
     .kind = TRACE_CAUSE_GC},
    /* A JavaScript thread only parses and makes bytecode, which no flag saves. */
    {.name = "compiling costs more than it saves"},
    {0}};

static const struct known_cause megamorphisms[] = {
    [MANY_SHAPES] = {.name = "megamorphic access",
                     .explanation =
                         "Past four shapes, V8 looks the property up in a table at every "
                         "access.",
                     .advice =
                         "Create these objects with the same properties in the same order, "
                         "such as by one constructor, and give those that are absent a default.",
                     .saving = 85},
    [MANY_STRINGS] = {.name = "many kinds of string",
                      .explanation = "V8 keeps joined, sliced, literal and two-byte strings in "
                                     "different forms, and past four it looks up `length` or the "
                                     "method at every use.",
                      .advice = "Read `length` once before the loop, and call the method as "
                                "String.prototype.charCodeAt.call(text, i) does.",
                      .reach = TRACE_REACH_AT_MOST},
    [MANY_KEYS] = {.name = "generic access",
                   .explanation =
                       "With a key that varies, or a kind of object that it cannot cache, "
                       "V8 looks the property up at every access."}};

static const struct known_cause dictionary = {
    .name = "dictionary by delete",
    .explanation = "V8 copies the object's properties to a hash table, and each later access is a "
                   "lookup.",
    .advice = "Set the property to undefined instead, or use a Map for keys that come and go.",
    .saving = 90};

static const struct known_cause json_copy = {
    .name = "copy through JSON",
    .explanation = "The value is written out as text and parsed again.",
    .advice = "Copy only the parts that change, as with {...object}, and share the rest.",
    .reach = TRACE_REACH_LINE | TRACE_REACH_CALLEES | TRACE_REACH_AT_MOST,
    .kind = TRACE_CAUSE_CALL};

static const struct known_cause stall = {
    .name = "event loop stalled",
    .explanation = "No other request, timer or callback can run meanwhile.",
    .advice =
        "Use the asynchronous form of a blocking call, or move a long computation to a worker "
        "thread.",
    .reach = TRACE_REACH_COUNTED | TRACE_REACH_AT_MOST,
    .kind = TRACE_CAUSE_WAIT};

static const struct known_cause deoptimisations[] = {
    {.name = "*wrong map*|*deprecated*|*migration*|*map change*|*transition*",
     .explanation = "An object came with a shape that the compiled code had not seen.",
     .advice =
         "Create the objects that reach this line in one way, with the same properties in the "
         "same order.",
     .reach = UNTIL_COMPILED},
    {.name = "*not a Smi*|*overflow*|*lost precision*|*minus zero*|*not int32*|*NaN*",
     .explanation = "The code was compiled for small integers, and another value came.",
     .advice = "Keep these numbers within 31 bits, as with `| 0` or Math.imul, or make them "
               "fractional from the start.",
     .reach = UNTIL_COMPILED},
    {.name = "*out of bounds*|*hole*",
     .explanation = "An array was read past its end, or where it has no element.",
     .advice = "Check the index against the length first, and fill arrays before reading them.",
     .reach = UNTIL_COMPILED},
    {.name = "*wrong call target*|*wrong feedback cell*|*wrong value*|*wrong name*",
     .explanation = "The code was compiled for one function or key, and another came.",
     .advice = "Create the function once, outside the loop, and pass the same one each time.",
     .reach = UNTIL_COMPILED},
    {.name = "*Insufficient type feedback*",
     .explanation = "The code reached a line that had not run before it was compiled.",
     .advice =
         "Move rarely taken branches, and the code after a long loop, into functions of their "
         "own.",
     .reach = UNTIL_COMPILED},
    {.name = "*not a *|*wrong instance type*|*Smi*",
     .explanation = "A value came of another type than the compiled code had seen.",
     .advice = "Pass values of one type, and handle null and undefined before the call.",
     .reach = UNTIL_COMPILED},
    {.name = "*dependenc*|*prototype*|*field*|*constant*|*cell*|*slot*",
     .explanation = "Something that the compiled code took to be constant was changed, such as a "
                    "prototype, a global or the type of a field.",
     .advice =
         "Set up prototypes and globals once, before the hot code runs, and keep each field to "
         "one type.",
     .reach = UNTIL_COMPILED},
    {0}};

void define_standing_causes(struct output *output) {
    output_causes(output, standing);
}

uint32_t megamorphic_cause(struct output *output, enum megamorphism kind) {
    return output_cause(output, &megamorphisms[kind]);
}

void blame_delete(struct output *output, uint64_t time, uint32_t site, uint32_t origin,
                  const char *detail) {
    output_miss(output, time, &dictionary,
                (struct miss){.site = site, .detail = detail, .origin = origin, .group = origin},
                1);
}

void blame_json_copy(struct output *output, uint64_t time, uint32_t ref,
                     const struct trace_site *site) {
    uint64_t line = (uint64_t)site->method << 32 | site->line;
    output_miss(output, time, &json_copy,
                (struct miss){.site = ref, .group = line, .is_sampled = true}, 1);
}

void blame_stalls(struct output *output, uint64_t time, uint32_t site, const char *detail,
                  uint64_t count, uint64_t nanoseconds_each) {
    output_miss(output, time, &stall,
                (struct miss){
                    .site = site, .detail = detail, .group = site, .ns_per_hit = nanoseconds_each},
                count);
}

void explain_deoptimisation(struct output *output, const char *reason) {
    output_reason(output, deoptimisations, reason);
}
