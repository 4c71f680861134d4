/* The two ways in which HotSpot's log names a method: in full, and by an id that lasts for one
 * compilation. Both give the same method in the trace. */
#ifndef VIEWER_VMS_HOTSPOT_METHODS_H
#define VIEWER_VMS_HOTSPOT_METHODS_H

#include "viewer/import/output.h"

struct java_method {
    uint32_t ref; /* 0 if the log did not say */
    struct trace_optional bytes;
};

struct java_names;

struct java_names *java_names_new(struct output *output);
void java_names_free(struct java_names *names);

/* "java.lang.String equals (Ljava/lang/Object;)Z". NULL for any other text. */
const struct trace_event *java_method_named(struct java_names *names, const char *full_name);

/* These take the attributes of <type> or <klass>, and of <method>. */
void java_identify_class(struct java_names *names, const char **attributes);
void java_identify_method(struct java_names *names, const char **attributes);
void java_forget_ids(struct java_names *names);

/* These look up the id that one attribute holds. */
struct java_method java_method_of(struct java_names *names, const char **attributes,
                                  const char *name);
/* The result is never the type `other`, although two lambdas of one class have one name. */
uint32_t java_type_of(struct java_names *names, const char **attributes, const char *name,
                      uint32_t other);

/* Empty for a code that the JVM specification does not have. */
struct trace_text java_bytecode(const struct java_names *names, uint64_t code);

#endif
