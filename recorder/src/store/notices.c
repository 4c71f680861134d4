#include "recorder/src/store/notices.h"

#include "recorder/src/base/state.h"
#include "recorder/src/store/definitions.h"
#include "recorder/src/store/writing.h"

static uint64_t trace_number = 1;

void notices_add(const char *sentence) {
    struct trace_event event = {.kind = TRACE_NOTICE, .notice = {trace_text_of(sentence)}};
    struct definition *known = state == RUNNING ? definitions_add_private(&event) : NULL;
    struct trace_writer *writer =
        known && known->note.number != trace_number ? writing_borrow() : NULL;
    if (writer) {
        known->note.number = trace_number;
        trace_write(writer, &event);
        writing_return();
    }
}

void notices_restart(void) {
    trace_number++;
}
