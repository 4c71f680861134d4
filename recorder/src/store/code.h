/* Methods, sites and stacks, from the terms of jitstat.h. Each call gives an id, or 0. */
#ifndef RECORDER_CODE_H
#define RECORDER_CODE_H

#include "jitstat.h"
#include "recorder/src/store/definitions.h"

enum { MOST_STACKS = 256 * 1024 };

/* A method that was retired a moment ago is found, and stays retired. */
uint32_t code_add_method(const jitstat_method_info *info);
uint32_t code_find_method(const jitstat_method_info *info);

uint32_t code_add_site(const jitstat_site_info *info);
uint32_t code_find_site(const jitstat_site_info *info);

/* The stack made of `site` above `caller`. 0 once there are MOST_STACKS. */
uint32_t code_add_stack(uint32_t site, uint32_t caller);

#endif
