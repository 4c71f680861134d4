#include "recorder/vms/ruby/version.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const int *running_version(void) {
    static const int none[2];
    const int *version = dlsym(RTLD_DEFAULT, "ruby_api_version");
    return version ? version : none;
}

bool version_is_supported(void) {
    int code = 100 * running_version()[0] + running_version()[1];
    return code >= 303 && code <= 400;
}

const char *version_adapter(void) {
    static char path[PATH_MAX];
    Dl_info loader;
    if (!dladdr(path, &loader))
        return NULL;
    snprintf(path, sizeof path, "%.*sadapter-%d.%d.so",
             (int)(basename(loader.dli_fname) - loader.dli_fname), loader.dli_fname,
             running_version()[0], running_version()[1]);
    return access(path, R_OK) == 0 ? path : NULL;
}

void version_warn(void) {
    fprintf(
        stderr, "jitstat: this is Ruby %d.%d, %s; nothing is recorded\n", running_version()[0],
        running_version()[1],
        version_is_supported()
            ? "whose adapter is not built here: in jitstat's source, `gem build .gemspec && gem "
              "install jitstat-*.gem` installs one, with a jitview of its own"
            : "and jitstat needs 3.3, 3.4 or 4.0");
}
