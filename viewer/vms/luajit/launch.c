/* LuaJIT loads the adapter in recorder/vms/luajit, which writes the trace itself. */
#include "viewer/record/vm.h"

/* As a Lua string, in which any byte can be written as its number. */
static void append_quoted(GString *code, const char *text) {
    g_string_append_c(code, '"');
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        if (g_ascii_isalnum(*byte) || strchr("/._- ", *byte))
            g_string_append_c(code, (char)*byte);
        else
            g_string_append_printf(code, "\\%03d", *byte);
    g_string_append_c(code, '"');
}

static GString *code_to_load(const char *adapter) {
    g_autofree char *script = g_build_filename(adapter, "autostart.lua", NULL);
    g_autofree char *library = g_build_filename(adapter, "jitstat.so", NULL);
    GString *code = g_string_new("assert(loadfile(");
    append_quoted(code, script);
    append_quoted(g_string_append(code, "))("), library);
    return g_string_append(code, ");");
}

/* LUA_INIT holds code, or @ and the name of a file. */
static void append_own_init(GString *code, const char *init) {
    if (init && init[0] == '@') {
        append_quoted(g_string_append(code, " dofile("), init + 1);
        g_string_append_c(code, ')');
    } else if (init) {
        g_string_append_printf(code, " %s", init);
    }
}

/* -E makes LuaJIT ignore LUA_INIT. Of its options, -e, -l and -j may have a word after them. */
static bool ignores_environment(const struct launch *launch) {
    for (char **word = (char **)launch->command->pdata + 1; *word && **word == '-'; word++) {
        if (g_str_equal(*word, "-E"))
            return true;
        if (g_str_equal(*word, "--") || g_str_equal(*word, "-"))
            break;
        if (strchr("elj", (*word)[1]) && !(*word)[2] && word[1])
            word++;
    }
    return false;
}

static bool prepare(struct launch *launch, GError **error) {
    g_autofree char *adapter = find_adapter("luajit", "libluajit-5.1-dev installed", error);
    if (!adapter)
        return false;
    g_autoptr(GString) code = code_to_load(adapter);
    if (launch->is_vm_itself && ignores_environment(launch)) {
        launch_insert_option(launch, code->str);
        launch_insert_option(launch, "-e");
    }
    append_own_init(code, g_environ_getenv(launch->environment, "LUA_INIT"));
    launch_set(launch, "LUA_INIT", code->str);
    return true;
}

const struct vm luajit_vm = {
    .name = "luajit", .programs = "^luajit[-0-9.a-z]*$", .gives_samples = true, .prepare = prepare};
