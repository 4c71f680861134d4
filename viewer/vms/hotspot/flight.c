#include "viewer/vms/hotspot/flight.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "viewer/base/error.h"
#include "viewer/import/import.h"
#include "viewer/vms/hotspot/jfr.h"

/* If jitview is killed while it is attached, the recording stops by itself this much later. */
enum { SPARE_SECONDS = 60 };

static const char settings[] = {
#include "viewer/vms/hotspot/events.jfc.inc"
};

static void leave_terminal_signals(gpointer unused) {
    (void)unused;
    setpgid(0, 0);
}

/* Runs one of the JDK's programs without the user's options, which may load agents. Returns what it
 * wrote, to be freed. */
static char *run_tool(const char *const *command) {
    static const char *const options[] = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"};
    g_auto(GStrv) environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        environment = g_environ_unsetenv(environment, options[i]);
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

static char *write_settings(const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, "events.jfc", NULL);
    if (strchr(folder, ',') || strchr(folder, '"'))
        (void)FAIL(error,
                   "Flight Recorder cannot write to %s, whose name has a comma or a quote; "
                   "set TMPDIR to another folder",
                   folder);
    else if (g_file_set_contents(path, settings, -1, error) && chmod(path, 0644) == 0)
        return g_steal_pointer(&path);
    return NULL;
}

/* A script may start an older JVM as well, which has to accept these. */
bool flight_flags(struct launch *launch, GPtrArray *flags, GError **error) {
    g_autofree char *path = write_settings(launch->folder, error);
    if (!path)
        return false;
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

bool flight_attach(struct attachment *attachment, GError **error) {
    g_autofree char *path = write_settings(attachment->folder, error);
    if (!path)
        return false;
    g_autofree char *bin = g_path_get_dirname(attachment->program);
    g_autofree char *beside = g_build_filename(bin, "jcmd", NULL);
    const char *jcmd = access(beside, X_OK) == 0 ? beside : "jcmd";
    g_autofree char *pid = g_strdup_printf("%d", (int)attachment->pid);
    g_autofree char *name = g_strdup_printf("name=jitview-%d", (int)getpid());
    g_autofree char *limit = g_strdup_printf(" duration=%" PRIu64 "s",
                                             attachment->duration / 1000000000 + SPARE_SECONDS);
    g_autofree char *start = g_strdup_printf(
        "JFR.start %s settings=\"%s\" filename=\"%s/attached.jfr\" maxsize=0 dumponexit=true%s",
        name, path, attachment->folder, attachment->duration ? limit : "");
    g_autofree char *answer = run_tool((const char *[]){jcmd, pid, start, NULL});
    if (!strstr(answer, "Started recording"))
        return explain_refusal(attachment->pid, answer, error);
    if (!attachment_wait(attachment))
        return true;
    g_autofree char *stopped = run_tool((const char *[]){jcmd, pid, "JFR.stop", name, NULL});
    if (!strstr(stopped, "Stopped recording") && process_is_alive(attachment->pid))
        complain("warning: the recording may still be on; stop it with: jcmd %s JFR.stop %s", pid,
                 name);
    return true;
}

/* A JVM that was killed, or lives on, has only its repository: a folder of chunks. */
void flight_collect(struct harvest *harvest) {
    harvest_import_each(harvest, &jfr_importer, ".jfr");
    g_autoptr(GPtrArray) entries = files_in(harvest->folder, "");
    for (guint i = 0; i < entries->len; i++) {
        g_autoptr(GPtrArray) chunks = files_in(entries->pdata[i], ".jfr");
        if (chunks->len == 0)
            continue;
        g_autofree char *trace = g_strconcat(entries->pdata[i], ".mp", NULL);
        g_autoptr(GError) error = NULL;
        g_ptr_array_add(chunks, NULL);
        g_free(import_logs(&jfr_importer, (const char *const *)chunks->pdata, trace, &error));
        if (error)
            harvest_note_problem(harvest, "a JVM that ended before Flight Recorder had written");
    }
}
