/* Gives Java's classes and methods the same names from any log, in any run. */
#ifndef VIEWER_VMS_HOTSPOT_NAMES_H
#define VIEWER_VMS_HOTSPOT_NAMES_H

#include "viewer/import/output.h"

/* Dots between packages, escapes decoded, and no part that differs from run to run. Free it. */
char *java_class_name(struct trace_text spelt);

/* The unit is the class. The name is like "Ledger.parse(Ljava/lang/String;)V", and the label like
 * "Ledger.parse(String)". */
struct trace_entry *java_define_method(struct output *output, struct trace_text holder,
                                       struct trace_text name, struct trace_text descriptor);

/* As java_class_name, but an array is like "byte[]". */
char *java_type_name(const char *spelt);

struct trace_entry *java_define_c_function(struct output *output, const char *library,
                                           const char *name);
bool java_is_library(const char *class_name);

/* Says of each class in the current process where its source is, and whether it is a library's. */
void java_describe_sources(struct output *output);

#endif
