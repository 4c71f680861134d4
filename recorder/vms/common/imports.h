/* Redirects the calls that one loaded library makes of functions in others. Unlike a preloaded
 * library, that can begin at any time and costs nothing until then. */
#ifndef ADAPTER_IMPORTS_H
#define ADAPTER_IMPORTS_H

#include <stdbool.h>
#include <stddef.h>

typedef void any_function(void);

struct import {
    const char *name;
    any_function *replacement; /* it stays in place for good */
};

/* `address` is anywhere in the library. False if it calls none of them through the loader's table.
 */
bool imports_redirect(const void *address, const struct import *imports, size_t count);

#endif
