/* A host with a method in each unit that its arguments name. "library=UNIT" marks a unit,
 * "text=UNIT" hands over stdin as its source, and "cd=FOLDER" changes folder. */
#include "tests/hosts/host.h"

int main(int argc, char **argv) {
    static char text[1024 * 1024];
    for (int i = 1; i < argc; i++) {
        const char *value = strchr(argv[i], '=');
        if (!value)
            jitstat_define_method(argv[i], 0, "f", 1);
        else if (argv[i][0] == 'l')
            jitstat_set_library(value + 1);
        else if (argv[i][0] == 't')
            jitstat_set_source(value + 1, text, fread(text, 1, sizeof text, stdin));
        else
            CHECK(chdir(value + 1) == 0);
    }
    return 0;
}
