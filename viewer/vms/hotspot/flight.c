#include "viewer/vms/hotspot/flight.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/import/import.h"
#include "viewer/vms/hotspot/clocks.h"
#include "viewer/vms/hotspot/jfr.h"

/* Should jitview and its guard both be killed, an attached recording stops by itself: this much
 * after its duration, or after the longest time that one may take without a duration. */
enum { SPARE_SECONDS = 60, LONGEST_SECONDS = 60 * 60 };

static const char settings[] = {
#include "viewer/vms/hotspot/events.jfc.inc"
};

static void leave_terminal_signals(gpointer unused) {
    (void)unused;
    setpgid(0, 0);
}

/* The user's options may load agents. */
static char **environment_for_tools(void) {
    static const char *const options[] = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"};
    char **environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        environment = g_environ_unsetenv(environment, options[i]);
    return environment;
}

/* Runs one of the JDK's programs. Returns what it wrote, to be freed. */
static char *run_tool(const char *const *command) {
    g_auto(GStrv) environment = environment_for_tools();
    g_autofree char *out = NULL;
    g_autofree char *err = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_spawn_sync(NULL, (char **)command, environment, G_SPAWN_SEARCH_PATH,
                      leave_terminal_signals, NULL, &out, &err, NULL, &error))
        return g_strdup(error->message);
    return g_strconcat(out, err, NULL);
}

bool flight_is_available(const char *java) {
    g_autofree char *modules =
        run_tool((const char *[]){java, "-Xlog:jfr+startup=off", "--list-modules", NULL});
    return strstr(modules, "jdk.jfr");
}

/* Once the JVM has used up its quota of samples for a fifth of a second, the next sample gets all
 * the bytes in between. So the quota is set above the rate at which it usually has any to give. */
static char *write_settings(const char *folder, bool wants_allocations, GError **error) {
    g_autoptr(GString) text = g_string_new(settings);
    if (wants_allocations)
        g_string_replace(text, ">50/s<", ">20000/s<", 1);
    g_autofree char *path = g_build_filename(folder, "events.jfc", NULL);
    if (strchr(folder, ',') || strchr(folder, '"'))
        (void)FAIL(error,
                   "Flight Recorder cannot write to %s, whose name has a comma or a quote; "
                   "set TMPDIR to another folder",
                   folder);
    else if (g_file_set_contents(path, text->str, -1, error) && chmod(path, 0644) == 0)
        return g_steal_pointer(&path);
    return NULL;
}

/* A script may start an older JVM as well, which has to accept these. */
bool flight_flags(struct launch *launch, GPtrArray *flags, GError **error) {
    g_autofree char *path = write_settings(launch->folder, launch->wants_allocations, error);
    if (!path)
        return false;
    launch->lookout = (struct lookout){clocks_look, clocks_free,
                                       clocks_new(launch->folder, launch->wants_allocations)};
    if (!launch->is_vm_itself)
        g_ptr_array_add(flags, g_strdup("-XX:+IgnoreUnrecognizedVMOptions"));
    g_ptr_array_add(flags, g_strdup("-Xlog:jfr*=error"));
    g_ptr_array_add(flags, g_strdup("-XX:+DebugNonSafepoints"));
    g_ptr_array_add(flags, g_strdup_printf("-XX:FlightRecorderOptions=stackdepth=256,repository=%s",
                                           launch->folder));
    g_ptr_array_add(
        flags, g_strdup_printf(
                   "-XX:StartFlightRecording=settings=%s,filename=%s,maxsize=0,dumponexit=true",
                   path, launch->folder));
    return true;
}

static bool explain_refusal(pid_t pid, char *answer, GError **error) {
    if (strstr(answer, "AttachNotSupported"))
        return FAIL(error,
                    "--attach %d: the JVM did not answer. One that runs with "
                    "-XX:+DisableAttachMechanism, or sees another /tmp, cannot be attached "
                    "to; start it with jitview --profile instead",
                    (int)pid);
    return FAIL(
        error,
        "--attach %d: jcmd, which comes with the JDK, could not start Flight Recorder: %.300s",
        (int)pid, g_strdelimit(g_strstrip(answer), "\n", ' '));
}

static void leave_session(gpointer unused) {
    (void)unused;
    setsid();
}

/* Starts a shell that stops the recording if its input ends with no line, as when jitview is
 * killed. Returns that input, or -1. */
static int start_guard(const char *jcmd, const char *pid, const char *name, const char *folder) {
    static const char script[] = "read -r _ || { \"$0\" \"$1\" JFR.stop \"$2\"; rm -rf \"$3\"; }";
    const char *command[] = {"/bin/sh", "-c", script, jcmd, pid, name, folder, NULL};
    g_auto(GStrv) environment = environment_for_tools();
    int input = -1;
    g_spawn_async_with_pipes(NULL, (char **)command, environment,
                             G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL |
                                 G_SPAWN_CLOEXEC_PIPES,
                             leave_session, NULL, NULL, &input, NULL, NULL, NULL);
    return input;
}

static void dismiss_guard(int input) {
    if (input >= 0 && write(input, "\n", 1) >= 0)
        close(input);
}

/* False if the JVM ended first. */
static bool wait_with_clocks(struct attachment *attachment) {
    struct clocks *clocks = clocks_new(attachment->folder, attachment->wants_allocations);
    int64_t start = g_get_monotonic_time();
    clocks_add_running(clocks, attachment->pid);
    attachment->lookout = (struct lookout){clocks_look, clocks_free, clocks};
    bool lives = attachment_wait(attachment);
    clocks_look_now(clocks);
    lookout_end(&attachment->lookout);
    if (attachment->duration == 0 &&
        g_get_monotonic_time() - start > (int64_t)LONGEST_SECONDS * G_USEC_PER_SEC)
        complain("warning: only the first hour was recorded; give --duration for more");
    return lives;
}

bool flight_attach(struct attachment *attachment, GError **error) {
    g_autofree char *path =
        write_settings(attachment->folder, attachment->wants_allocations, error);
    if (!path)
        return false;
    g_autofree char *bin = g_path_get_dirname(attachment->program);
    g_autofree char *beside = g_build_filename(bin, "jcmd", NULL);
    const char *jcmd = access(beside, X_OK) == 0 ? beside : "jcmd";
    g_autofree char *pid = g_strdup_printf("%d", (int)attachment->pid);
    g_autofree char *name = g_strdup_printf("name=jitview-%d", (int)getpid());
    uint64_t seconds =
        attachment->duration ? attachment->duration / 1000000000 + SPARE_SECONDS : LONGEST_SECONDS;
    g_autofree char *start =
        g_strdup_printf("JFR.start %s settings=\"%s\" filename=\"%s/hotspot-pid-%s-attached.jfr\" "
                        "maxsize=0 dumponexit=true duration=%" PRIu64 "s",
                        name, path, attachment->folder, pid, seconds);
    g_autofree char *answer = run_tool((const char *[]){jcmd, pid, start, NULL});
    if (!strstr(answer, "Started recording"))
        return explain_refusal(attachment->pid, answer, error);
    int guard = start_guard(jcmd, pid, name, attachment->folder);
    if (!wait_with_clocks(attachment)) {
        dismiss_guard(guard);
        return true;
    }
    g_autofree char *stopped = run_tool((const char *[]){jcmd, pid, "JFR.stop", name, NULL});
    dismiss_guard(guard);
    if (!strstr(stopped, "Stopped recording") && !strstr(stopped, "Could not find") &&
        process_is_alive(attachment->pid))
        complain("warning: the recording may still be on; stop it with: jcmd %s JFR.stop %s", pid,
                 name);
    return true;
}

/* Adds the JVM's clocks to its logs, if they were read, and then a NULL. */
static const char *const *with_clocks(GPtrArray *logs, const char *folder, const char *named) {
    g_autofree char *path = g_strdup_printf("%s/%d" CLOCKS_SUFFIX, folder, (int)pid_in_name(named));
    if (file_has_bytes(path))
        g_ptr_array_add(logs, g_steal_pointer(&path));
    g_ptr_array_add(logs, NULL);
    return (const char *const *)logs->pdata;
}

/* A JVM that was killed, or lives on, has only its repository: a folder of chunks. */
void flight_collect(struct harvest *harvest) {
    g_autoptr(GPtrArray) entries = files_in(harvest->folder, "");
    for (guint i = 0; i < entries->len; i++) {
        const char *entry = entries->pdata[i];
        g_autoptr(GPtrArray) logs = files_in(entry, ".jfr");
        g_autofree char *trace = g_strconcat(entry, ".mp", NULL);
        g_autoptr(GError) error = NULL;
        if (g_str_has_suffix(entry, ".jfr")) {
            g_ptr_array_add(logs, g_strdup(entry));
            harvest_import(harvest, &jfr_importer, with_clocks(logs, harvest->folder, entry));
        } else if (logs->len > 0) {
            g_free(import_logs(&jfr_importer, with_clocks(logs, harvest->folder, entry), trace,
                               &error));
        }
        if (error)
            harvest_note_problem(harvest, "a JVM that ended before Flight Recorder had written");
    }
}
