#include "viewer/tui/terminal.h"

#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <term.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/tui/pen.h"

enum { ESCAPE_MILLISECONDS = 25 };

static SCREEN *screen;
static FILE *keyboard;
static sigset_t while_waiting;
static volatile sig_atomic_t ending_signal;

static void note_ending(int signal_number) {
    ending_signal = signal_number;
}

static void restore_and_crash(int signal_number) {
    terminal_restore(); /* NOLINT(bugprone-signal-handler): unsafe, but the process is lost anyway
                         */
    raise(signal_number);
}

/* Signals arrive only while we wait, so none is missed and none interrupts curses. Curses itself
 * handles SIGTSTP and SIGWINCH. */
static void take_signals(void) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGWINCH);
    sigaddset(&held, SIGTSTP);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        sigaddset(&held, endings[i]);
        sigaction(endings[i], &(struct sigaction){.sa_handler = note_ending}, NULL);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
        sigaction(
            crashes[i],
            &(struct sigaction){.sa_handler = restore_and_crash, .sa_flags = (int)SA_RESETHAND},
            NULL);
    sigprocmask(SIG_BLOCK, &held, &while_waiting);
}

static bool can_move_cursor(void) {
    int status = 0;
    if (setupterm(NULL, STDOUT_FILENO, &status) != OK)
        return false;
    bool can = tigetstr("cup") != NULL;
    del_curterm(cur_term);
    return can;
}

bool terminal_open(GError **error) {
    keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (!keyboard)
        return FAIL(error, "cannot read keys from /dev/tty: %s; use --print", g_strerror(errno));
    take_signals();
    screen = can_move_cursor() ? newterm(NULL, stdout, keyboard) : NULL;
    if (!screen) {
        terminal_close();
        return FAIL(error, "the dashboard cannot draw on TERM=%s; use --print",
                    g_getenv("TERM") ? g_getenv("TERM") : "");
    }
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    typeahead(-1);
    set_escdelay(ESCAPE_MILLISECONDS);
    curs_set(0);
    mouseinterval(0);
    mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    pen_prepare();
    return true;
}

void terminal_restore(void) {
    if (screen && !isendwin())
        endwin();
}

void terminal_close(void) {
    terminal_restore();
    if (screen)
        delscreen(g_steal_pointer(&screen));
    if (ending_signal) {
        sigset_t ending;
        sigemptyset(&ending);
        sigaddset(&ending, ending_signal);
        signal(ending_signal, SIG_DFL);
        raise(ending_signal);
        sigprocmask(SIG_UNBLOCK, &ending, NULL);
    }
}

bool terminal_wait(int also, gint64 microseconds) {
    struct pollfd watched[] = {{fileno(keyboard), POLLIN, 0}, {also, POLLIN, 0}};
    struct timespec limit = {microseconds / G_USEC_PER_SEC, microseconds % G_USEC_PER_SEC * 1000};
    /* With a descriptor that is always ready, ppoll would never deliver a signal. */
    if (ppoll(watched, 2, microseconds < 0 ? NULL : &limit, &while_waiting) > 0)
        ppoll(NULL, 0, &(struct timespec){0}, &while_waiting);
    return !ending_signal && !(watched[0].revents & (POLLHUP | POLLERR | POLLNVAL));
}

struct input terminal_read(void) {
    for (int key = getch(); key != ERR; key = getch()) {
        MEVENT mouse;
        if (key != KEY_MOUSE)
            return (struct input){.kind = INPUT_KEY, .key = key};
        if (getmouse(&mouse) != OK)
            continue;
        enum input_kind kind = mouse.bstate & BUTTON4_PRESSED    ? INPUT_WHEEL_UP
                               : mouse.bstate & BUTTON5_PRESSED  ? INPUT_WHEEL_DOWN
                               : mouse.bstate & BUTTON1_PRESSED  ? INPUT_PRESS
                               : mouse.bstate & BUTTON1_RELEASED ? INPUT_RELEASE
                                                                 : INPUT_NONE;
        if (kind != INPUT_NONE)
            return (struct input){kind, 0, mouse.x, mouse.y};
    }
    return (struct input){.kind = INPUT_NONE};
}
