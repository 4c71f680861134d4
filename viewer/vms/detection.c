/* A VM is known by its program's name, by a script's #! line, or by what a shell script runs. */
#include "viewer/vms/detection.h"

#include <stdlib.h>

#include "viewer/vms/vms.h"

enum { MOST_SCRIPT_BYTES = 64 * 1024, MOST_SCRIPTS = 32 };

static bool name_matches(const char *pattern, const char *path) {
    const char *slash = strrchr(path, '/');
    return pattern && g_regex_match_simple(pattern, slash ? slash + 1 : path,
                                           G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool is_shell(const char *path) {
    return name_matches("^(ba|da|a|z|k|mk)?sh$", path);
}

/* These run the command that follows their own options, in the same environment. */
static bool is_wrapper(const char *path) {
    return name_matches("^(env|nice|ionice|nohup|time|timeout|taskset|chrt|stdbuf|setsid|setarch|"
                        "numactl|prlimit|xvfb-run)$",
                        path);
}

static const struct vm *vm_of_program(const char *path) {
    for (const struct vm *const *vm = all_vms; *vm; vm++)
        if (name_matches((*vm)->programs, path))
            return *vm;
    return NULL;
}

static const struct vm *vm_of_name(const char *path) {
    for (const struct vm *const *vm = all_vms; *vm; vm++)
        if (name_matches((*vm)->programs, path) || name_matches((*vm)->launchers, path))
            return *vm;
    return NULL;
}

/* The start of a regular file, up to its first zero byte; or NULL. */
static char *read_start(const char *path) {
    FILE *file = path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return NULL;
    char *text = g_malloc0(MOST_SCRIPT_BYTES + 1);
    G_GNUC_UNUSED size_t size = fread(text, 1, MOST_SCRIPT_BYTES, file);
    fclose(file);
    return text;
}

struct search {
    const struct launch *launch;
    unsigned scripts_left; /* scripts may run each other in a circle */
};

static const struct vm *vm_of_file(struct search *search, const char *path);

/* In rising order of what a word of a shell script says about the script's purpose. */
enum role { ROLE_ARGUMENT, ROLE_ASSIGNMENT, ROLE_COMMAND, ROLE_EXEC };

static const struct vm *vm_of_word(struct search *search, const char *word, const char *folder) {
    const struct vm *vm = vm_of_name(word);
    if (vm)
        return vm;
    g_autofree char *path = launch_find_program(search->launch, word);
    if (!path && folder && strchr(word, '/')) /* as in "$(dirname "$0")/tool" */
        path = g_build_filename(folder, strchr(word, '/'), NULL);
    return vm_of_file(search, path);
}

/* What a simple command runs, after its assignments and wrappers. */
static const struct vm *vm_of_command(struct search *search, const char *text, const char *folder,
                                      enum role *role) {
    g_auto(GStrv) words = g_strsplit_set(text, " \t\r\"'", -1);
    const struct vm *assigned = NULL;
    *role = ROLE_COMMAND;
    for (char **word = words; *word && **word != '#'; word++) {
        if (g_str_equal(*word, "exec")) {
            *role = ROLE_EXEC;
        } else if (strchr(*word, '=') && **word != '-') {
            const char *value = strchr(*word, '=') + 1;
            assigned = vm_of_name(*value || !word[1] ? value : *++word);
        } else if (**word && !strchr("-!0123456789", **word) && !is_wrapper(*word) &&
                   !is_shell(*word) && !name_matches("^(if|then|else|do|while|command)$", *word)) {
            return vm_of_word(search, *word, folder);
        }
    }
    *role = ROLE_ASSIGNMENT;
    return assigned;
}

/* Of equals the last wins, since a script sets things up before it does its work. */
static const struct vm *vm_of_shell_text(struct search *search, const char *text,
                                         const char *folder) {
    g_autoptr(GRegex) noise = g_regex_new(
        "(^|\\s)#.*|\\\\\\n|\\$\\(\\s*(dirname|cd)[^()\\n]*(\\([^()\\n]*\\)[^()\\n]*)*\\)\"?|"
        "\\$\\{(\\w+:?[-=]|[0-9][^}]*)|\\$(?=[{A-Z])|[{}]",
        G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(noise, text, -1, 0, "", 0, NULL);
    g_auto(GStrv) commands = g_strsplit_set(plain ? plain : "", "\n;&|()`", -1);
    const struct vm *best = NULL;
    enum role best_role = ROLE_ARGUMENT;
    for (char **command = commands; *command; command++) {
        enum role role = ROLE_ARGUMENT;
        const struct vm *vm = vm_of_command(search, *command, folder, &role);
        if (vm && role >= best_role) {
            best = vm;
            best_role = role;
        }
    }
    return best;
}

static const struct vm *vm_of_file(struct search *search, const char *path) {
    g_autofree char *real = path ? realpath(path, NULL) : NULL;
    const struct vm *vm = real ? vm_of_name(real) : NULL;
    g_autofree char *text = vm ? NULL : read_start(real);
    if (!text || g_str_has_prefix(text, "\177ELF") || search->scripts_left == 0)
        return vm;
    search->scripts_left--;
    g_autofree char *folder = g_path_get_dirname(real);
    if (g_str_has_prefix(text, "#!")) {
        g_autofree char *line = g_strndup(text + 2, strcspn(text + 2, "\n"));
        if (!g_regex_match_simple("(^|[/ ])(ba|da|a|z|k|mk)?sh\\b", line, G_REGEX_RAW, 0))
            return vm_of_shell_text(search, line, NULL);
    }
    return vm_of_shell_text(search, text, folder);
}

/* The words after `sh` are options and then a script or, after -c, its text. */
static const struct vm *vm_of_shell(struct search *search, char **words) {
    bool is_text = false;
    for (; *words && strchr("-+", **words); words++) {
        is_text |= (*words)[0] == '-' && (*words)[1] != '-' && strchr(*words, 'c');
        words += g_str_has_suffix(*words, "o") && words[1];
    }
    if (!*words)
        return NULL;
    return is_text ? vm_of_shell_text(search, *words, NULL) : vm_of_file(search, *words);
}

/* The position of the command that a wrapper runs, or 0. */
static guint wrapped_command(const struct launch *launch) {
    char **words = (char **)launch->command->pdata;
    for (guint i = 1; is_wrapper(words[0]) && words[i]; i++) {
        g_autofree char *program = launch_find_program(launch, words[i]);
        if (program)
            return i;
    }
    return 0;
}

/* Does as the kernel would with a #! line that names the VM, so that it can be given options. */
static void spell_out_interpreter(struct launch *launch, const char *script, const struct vm *vm) {
    g_autofree char *text = read_start(script);
    if (!text || !g_str_has_prefix(text, "#!"))
        return;
    text[strcspn(text, "\n")] = '\0';
    char *interpreter = g_strstrip(text + 2);
    char *option = interpreter + strcspn(interpreter, " \t");
    if (*option)
        *option++ = '\0';
    if (vm_of_program(interpreter) != vm || *interpreter != '/')
        return;
    g_free(launch->command->pdata[0]);
    launch->command->pdata[0] = g_strdup(interpreter);
    launch_insert_option(launch, script);
    if (*g_strchug(option))
        launch_insert_option(launch, option);
}

const struct vm *detect_vm(struct launch *launch, const struct vm *named) {
    for (guint position; (position = wrapped_command(launch)) > 0;)
        launch_set_aside(launch, position);
    char **words = (char **)launch->command->pdata;
    struct search search = {launch, MOST_SCRIPTS};
    const struct vm *vm = named                ? named
                          : is_shell(words[0]) ? vm_of_shell(&search, words + 1)
                                               : vm_of_word(&search, words[0], NULL);
    g_autofree char *program = launch_find_program(launch, words[0]);
    if (vm && vm_of_program(words[0]) != vm)
        spell_out_interpreter(launch, program, vm);
    launch->is_vm_itself = vm && vm_of_program(launch->command->pdata[0]) == vm;
    return vm;
}
