/* --record reads HotSpot's compilation log, and --profile and --attach use Flight Recorder. */
#include "viewer/base/error.h"
#include "viewer/vms/hotspot/compilation_log.h"
#include "viewer/vms/hotspot/flight.h"
#include "viewer/vms/hotspot/jfr.h"
#include "viewer/vms/hotspot/leftovers.h"
#include "viewer/vms/hotspot/own_log.h"

/* The `java` that the command will run, as far as can be told. */
static char *find_java(const struct launch *launch, const char *name) {
    g_autofree char *program = g_find_program_in_path(launch->command->pdata[0]);
    const char *home = g_environ_getenv(launch->environment, "JAVA_HOME");
    if (launch->is_vm_itself && program) {
        g_autofree char *bin = g_path_get_dirname(program);
        return g_build_filename(bin, "java", NULL);
    }
    bool is_build_tool = g_str_has_prefix(name, "mvn") || g_str_has_prefix(name, "gradle");
    return is_build_tool && home && *home ? g_build_filename(home, "bin", "java", NULL)
                                          : g_strdup("java");
}

static void log_flags(struct launch *launch, GPtrArray *flags) {
    g_ptr_array_add(flags, g_strdup("-XX:+LogCompilation"));
    if (!note_own_log(launch) || !launch->is_vm_itself)
        g_ptr_array_add(flags, g_strdup_printf("-XX:LogFile=%s/%%p_%%t.log", launch->folder));
}

/* Java announces JAVA_TOOL_OPTIONS on stderr, so flags are better where they can be given. Ours
 * come first, so that the user's own prevail. */
static void pass_flags(struct launch *launch, const GPtrArray *flags, const char *prefix) {
    for (guint i = flags->len; i-- > 0;) {
        g_autofree char *word = g_strconcat(prefix, flags->pdata[i], NULL);
        g_autofree char *quoted = g_strdup_printf("\"%s\"", (char *)flags->pdata[i]);
        if (launch->is_vm_itself)
            launch_insert_option(launch, word);
        else
            launch_prepend(launch, "JAVA_TOOL_OPTIONS", quoted, " ");
    }
}

static bool prepare(struct launch *launch, GError **error) {
    g_autofree char *name = g_path_get_basename(launch->command->pdata[0]);
    launch->is_vm_itself &= g_str_has_prefix(name, "java"); /* mvn and gradle are scripts */
    g_autofree char *java = find_java(launch, name);
    if (launch->is_profile && !flight_is_available(java)) {
        complain(
            "%s lacks the Flight Recorder of JDK 17 or later, so --profile does what --record does",
            java);
        launch->is_profile = false;
    }
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(flags, g_strdup("-XX:+UnlockDiagnosticVMOptions"));
    if (!launch->is_profile)
        log_flags(launch, flags);
    else if (!flight_flags(launch, flags, error))
        return false;
    pass_flags(launch, flags, strcmp(name, "javac") == 0 ? "-J" : "");
    /* Gradle would hand the work to a daemon that is not recorded, or leave a recorded one running.
     */
    if (!launch->is_vm_itself)
        launch_prepend(launch, "GRADLE_OPTS", "-Dorg.gradle.daemon=false", " ");
    return true;
}

static void collect(struct harvest *harvest) {
    g_autoptr(GPtrArray) logs = files_in(harvest->folder, ".log");
    for (guint i = 0; i < logs->len; i++)
        if (!harvest_is_in_use(harvest, logs->pdata[i]))
            hotspot_take_leftovers(logs->pdata[i]);
    link_own_logs(harvest);
    harvest_import_each(harvest, &hotspot_importer, ".log");
    harvest_import_each(harvest, &hotspot_importer, ".own");
    flight_collect(harvest);
}

const struct vm hotspot_vm = {.name = "hotspot",
                              .programs = "^(java|javac|mvnw?|gradlew?)$",
                              .gives_samples = true,
                              .gives_allocations = true,
                              .standard_units = "^(java|javax|jdk|sun|com.sun|kotlin|scala)[./]",
                              .prepare = prepare,
                              .attach = flight_attach,
                              .collect = collect,
                              .importers = {&hotspot_importer, &jfr_importer}};
