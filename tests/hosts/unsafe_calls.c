/* Preloaded, this stands in for the functions that lock, allocate or load, and names on stderr each
 * one that a signal handler of jitstat's enters. It knows such a handler by wrapping it. */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

/* Any function whose arguments and result are words. */
typedef long word_function(long, long, long, long, long, long, long);
typedef void signal_handler(int, siginfo_t *, void *);

static __thread int handlers_entered __attribute__((tls_model("initial-exec")));
static signal_handler *wrapped[NSIG];

static void say_once(bool *is_said, const char *line) {
    if (!*is_said)
        *is_said = write(STDERR_FILENO, line, strlen(line)) > 0;
}

static void wrapper(int number, siginfo_t *info, void *interrupted) {
    static bool is_said;
    say_once(&is_said, "a handler ran\n");
    handlers_entered++;
    wrapped[number](number, info, interrupted);
    handlers_entered--;
}

static signal_handler *wrap_if_ours(long number, signal_handler *handler) {
    Dl_info home;
    if (!dladdr((void *)handler, &home) ||
        !(strstr(home.dli_fname, "/libjitstat.so") || strstr(home.dli_fname, "/lib/jitstat/") ||
          strstr(home.dli_fname, "/companion.node")))
        return handler;
    wrapped[number] = handler;
    return wrapper;
}

static word_function *original(word_function **memo, const char *name) {
    return *memo ? *memo : (*memo = (word_function *)dlsym(RTLD_NEXT, name));
}

/* Both libc's and the kernel's description of an action begin with the handler. */
static void unwrap(signal_handler **action, signal_handler *former) {
    if (action && *action == wrapper)
        *action = former;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
EXPORTED int sigaction(int number, const struct sigaction *wanted, struct sigaction *before) {
    static word_function *memo;
    signal_handler *former = number > 0 && number < NSIG ? wrapped[number] : NULL;
    struct sigaction copy = wanted ? *wanted : (struct sigaction){0};
    copy.sa_sigaction = wanted ? wrap_if_ours(number, copy.sa_sigaction) : NULL;
    int result = (int)original(&memo, "sigaction")(number, wanted ? (long)&copy : 0, (long)before,
                                                   0, 0, 0, 0);
    unwrap(before ? &before->sa_sigaction : NULL, former);
    return result;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
EXPORTED long syscall(long call, ...) {
    static word_function *memo;
    union {
        long number;
        signal_handler **action;
    } words[6];
    va_list arguments;
    va_start(arguments, call);
    for (int i = 0; i < 6; i++)
        words[i].number = va_arg(arguments, long);
    va_end(arguments);
    signal_handler *copy[4], *former = NULL;
    if (call == SYS_rt_sigaction)
        former = wrapped[(int)words[0].number];
    if (call == SYS_rt_sigaction && words[1].action) {
        words[1].action = memcpy(copy, words[1].action, sizeof copy);
        copy[0] = wrap_if_ours((int)words[0].number, copy[0]);
    }
    long result =
        original(&memo, "syscall")(call, words[0].number, words[1].number, words[2].number,
                                   words[3].number, words[4].number, words[5].number);
    unwrap(call == SYS_rt_sigaction ? words[2].action : NULL, former);
    return result;
}

/* The real name is given to the assembler alone, so that it need not match libc's declaration.
 * Compiled code may call __tls_get_addr with any alignment of the stack. */
#ifdef __x86_64__
#define REALIGNED __attribute__((force_align_arg_pointer))
#else
#define REALIGNED
#endif
#define UNSAFE(name, target)                                                                       \
    EXPORTED long stand_in_##name(long a, long b, long c) __asm__(#name);                          \
    REALIGNED long stand_in_##name(long a, long b, long c) {                                       \
        static bool is_said;                                                                       \
        if (handlers_entered > 0)                                                                  \
            say_once(&is_said, "unsafe in a handler: " #name "\n");                                \
        return (target)(a, b, c, 0, 0, 0, 0);                                                      \
    }
#define FOUND_BY_NAME(name)                                                                        \
    static word_function *memo_##name;                                                             \
    UNSAFE(name, original(&memo_##name, #name))

/* dlsym itself allocates, so these go by libc's other names for them. */
#define ALLOCATOR(name)                                                                            \
    word_function libc_##name __asm__("__libc_" #name);                                            \
    UNSAFE(name, libc_##name)

ALLOCATOR(malloc)
ALLOCATOR(calloc)
ALLOCATOR(realloc)
ALLOCATOR(free)
FOUND_BY_NAME(pthread_mutex_lock)
FOUND_BY_NAME(pthread_rwlock_rdlock)
FOUND_BY_NAME(pthread_rwlock_wrlock)
FOUND_BY_NAME(dl_iterate_phdr)
FOUND_BY_NAME(_Unwind_Find_FDE)
FOUND_BY_NAME(__tls_get_addr)
