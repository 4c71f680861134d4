/* What the two JITs' side exits have in common. A side exit is compiled code handing a method back
 * to the interpreter, because something that the code relied on does not hold. */
#ifndef RUBY_EXITS_H
#define RUBY_EXITS_H

#include "jitstat.h"
#include "recorder/vms/ruby/hooks.h"

void exits_prepare(const struct hooks *hooks);
void exits_set_on(bool is_on);

/* Whether a hook may look for its site. Ractors run in parallel, so the first one ends that. */
bool exits_have_sites(void);

/* With its callers, if JITSTAT_EXIT_STACKS asks for them. */
void exits_count(jitstat_exit exit);

/* A sentence for the trace's description if exits have no sites, and otherwise "". */
const char *exits_shortfall(void);

#endif
