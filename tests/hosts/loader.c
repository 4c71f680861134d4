/* A host that does not link the recorder. It loads a plugin that does, uses it on a thread that
 * was there before, and unloads it while that thread lives on. Then it does it all again. */
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>

#include "tests/hosts/check.h"

static pthread_barrier_t step;
static void (*plugin_work)(void);

static void *use_plugin(void *unused) {
    pthread_barrier_wait(&step);
    plugin_work();
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    return unused;
}

int main(int argc, char **argv) {
    CHECK(argc == 2 && pthread_barrier_init(&step, NULL, 2) == 0);
    for (int round = 0; round < 3; round++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, use_plugin, NULL) == 0);
        void *plugin = dlopen(argv[1], RTLD_NOW);
        CHECK(plugin && (plugin_work = (void (*)(void))dlsym(plugin, "plugin_work")));
        pthread_barrier_wait(&step);
        pthread_barrier_wait(&step);
        CHECK(dlclose(plugin) == 0);
        usleep(10000); /* a flush thread that was left behind would run now */
        pthread_barrier_wait(&step);
        pthread_join(thread, NULL);
    }
    int status = -1;
    if (fork() == 0) /* and so would a fork handler */
        _exit(0);
    CHECK(wait(&status) > 0 && status == 0);
    return 0;
}
