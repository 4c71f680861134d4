/* Names for Lua's functions, which have none at run time. They are read from the source. */
#ifndef LUAJIT_NAMES_H
#define LUAJIT_NAMES_H

#include <stdio.h>

#include "recorder/vms/common/map.h"

/* Maps the number of each line on which a named function starts to that name, to be freed. */
void names_read(FILE *source, struct map *names);

#endif
