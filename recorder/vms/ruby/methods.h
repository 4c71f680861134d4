/* Describes Ruby's methods to the recorder. Once prepared, these are safe in a signal handler, and
 * the texts that they give last until the collector next runs. */
#ifndef RUBY_METHODS_H
#define RUBY_METHODS_H

#include "jitstat.h"
#include "recorder/vms/ruby/layout.h"

jitstat_method_info methods_describe(const struct iseq *iseq);

/* The line of the instruction that has this word, or 0 if the word is not in that bytecode. */
uint32_t methods_line_at(const struct iseq *iseq, const VALUE *word);

/* The line that a frame with this pc is running. */
uint32_t methods_line_before(const struct iseq *iseq, const VALUE *pc);

/* The line of a method that has only one, and otherwise 0. */
uint32_t methods_only_line(const struct iseq *iseq);

/* Call it before the next two. */
void methods_prepare_c_names(void);

/* NULL for a class or module with no name. */
const char *methods_name_of_module(VALUE module);

/* Writes a name such as Integer#times. */
enum { C_NAME_BYTES = 192 };
void methods_name_c_method(const struct method_entry *entry, char name[C_NAME_BYTES]);

/* From now on, a C method that was defined after the preparation has no name. */
void methods_note_ractor(void);

#endif
