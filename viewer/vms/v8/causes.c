#include "viewer/vms/v8/causes.h"

#include "viewer/import/causes.h"
#include "viewer/import/gathered.h"

static const struct known_cause many_shapes = {
    "megamorphic access", "Past four shapes, V8 looks the property up in a table at every access.",
    "Create these objects with the same properties in the same order, such as by one constructor, "
    "and give those that are absent a default.",
    .saving = 85};

static const struct known_cause many_keys = {
    .name = "generic access",
    .explanation = "With a key that varies, or a kind of object that it cannot cache, V8 looks the "
                   "property up at every access."};

static const struct known_cause dictionary = {
    "dictionary by delete",
    "V8 copies the object's properties to a hash table, and each later access is a lookup.",
    "Set the property to undefined instead, or use a Map for keys that come and go.", .saving = 90};

uint32_t megamorphic_cause(struct output *output, bool has_many_shapes) {
    return output_cause(output, has_many_shapes ? &many_shapes : &many_keys);
}

void blame_delete(struct output *output, uint64_t time, uint32_t site, uint32_t origin,
                  const char *detail) {
    char group[16];
    g_snprintf(group, sizeof group, "%u", origin);
    struct trace_cell miss = {TRACE_CELL_MISS,   .name = trace_text_of(detail),
                              .owner = site,     .context = output_cause(output, &dictionary),
                              .subject = origin, .group = trace_text_of(group)};
    output_add(output, time, &miss, 1);
}

/* Each row is for the reasons that have one of its parts in them. */
static const struct {
    const char *parts[6];
    const char *explanation;
    const char *advice;
} deoptimisations[] = {
    {{"wrong map", "deprecated", "migration", "map change", "transition"},
     "An object came with a shape that the compiled code had not seen.",
     "Create the objects that reach this line in one way, with the same properties in the same "
     "order."},
    {{"not a Smi", "overflow", "lost precision", "minus zero", "not int32", "NaN"},
     "The code was compiled for small integers, and another value came.",
     "Keep these numbers within 31 bits, as with `| 0` or Math.imul, or make them fractional from "
     "the start."},
    {{"out of bounds", "hole"},
     "An array was read past its end, or where it has no element.",
     "Check the index against the length first, and fill arrays before reading them."},
    {{"wrong call target", "wrong feedback cell", "wrong value", "wrong name"},
     "The code was compiled for one function or key, and another came.",
     "Create the function once, outside the loop, and pass the same one each time."},
    {{"Insufficient type feedback"},
     "The code reached a line that had not run before it was compiled.",
     "Move rarely taken branches, and the code after a long loop, into functions of their own."},
    {{"not a ", "wrong instance type", "Smi"},
     "A value came of another type than the compiled code had seen.",
     "Pass values of one type, and handle null and undefined before the call."},
    {{"dependenc", "prototype", "field", "constant", "cell", "slot"},
     "Something that the compiled code took to be constant was changed, such as a prototype, a "
     "global or the type of a field.",
     "Set up prototypes and globals once, before the hot code runs, and keep each field to one "
     "type."},
};

void explain_deoptimisation(struct output *output, const char *reason) {
    for (size_t row = 0; row < G_N_ELEMENTS(deoptimisations); row++) {
        for (size_t i = 0; i < G_N_ELEMENTS(deoptimisations[row].parts); i++) {
            const char *part = deoptimisations[row].parts[i];
            if (!part || !strstr(reason, part))
                continue;
            output_cause(output, &(struct known_cause){reason, deoptimisations[row].explanation,
                                                       deoptimisations[row].advice,
                                                       .reach = TRACE_REACH_METHOD |
                                                                TRACE_REACH_UNCOMPILED});
            return;
        }
    }
}
