/* Names the code that JavaScript calls and that has no source: V8's builtins, regular expressions,
 * and the C++ of Node and of addons. Each function returns a new string, or NULL for V8's plumbing,
 * whose time is the calling function's own. */
#ifndef VIEWER_VMS_V8_NATIVES_H
#define VIEWER_VMS_V8_NATIVES_H

#include "viewer/vms/v8/symbols.h"

/* "NumberFormatConstructor" gives "new Intl.NumberFormat". */
char *name_of_builtin(const char *builtin);
bool is_intl_class(const char *name);
char *name_of_regexp(const char *logged);
char *name_of_symbol(struct symbol symbol);

/* What V8 is doing while a function is on the stack, from least to most telling. */
enum activity { DOING_OTHER, DOING_EXTERNAL, DOING_COMPILING, DOING_COLLECTING, DOING_LOGGING };
enum activity activity_of_symbol(struct symbol symbol);

#endif
