/* Opening and restoring the terminal, and waiting for what the user does. */
#ifndef VIEWER_TUI_TERMINAL_H
#define VIEWER_TUI_TERMINAL_H

#include <glib.h>
#include <stdbool.h>

enum input_kind {
    INPUT_NONE,
    INPUT_KEY,
    INPUT_PRESS,
    INPUT_RELEASE,
    INPUT_WHEEL_UP,
    INPUT_WHEEL_DOWN
};

struct input {
    enum input_kind kind;
    int key;
    int x;
    int y;
};

bool terminal_open(GError **error);

/* If a signal asked us to end, this then ends the process by that signal. Later ones stay blocked.
 */
void terminal_close(void);
void terminal_restore(void);

/* Until there is input, `also` can be read, or `microseconds` have passed. Either may be -1.
 * False if a signal asked us to end, or the terminal has gone. */
bool terminal_wait(int also, gint64 microseconds);

/* Never waits. */
struct input terminal_read(void);

#endif
