/* The loader is the same for every Ruby, and has an adapter beside it for each that was built. */
#ifndef RUBY_VERSION_CHOICE_H
#define RUBY_VERSION_CHOICE_H

#include <stdbool.h>

/* Whether the running Ruby is one that an adapter can be built for. */
bool version_is_supported(void);

/* The path of the running Ruby's adapter, or NULL if there is none. */
const char *version_adapter(void);

/* Says that nothing is recorded, and what would mend that. */
void version_warn(void);

#endif
